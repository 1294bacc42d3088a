# An Istio control plane with one ingress gateway.
#
#   kubectl create namespace istio-system
#   kubectl apply --filename examples/istio.yaml
#   kubectl wait istiooperator/mesh --namespace istio-system --for=jsonpath={.status.status}=HEALTHY --timeout=5m
#
# To see its objects first, with no cluster: windlass-istio render --filename examples/istio.yaml
apiVersion: install.istio.io/v1alpha1
kind: IstioOperator
metadata:
  name: mesh
  namespace: istio-system
  annotations:
    # Chooses the charts and the images. Edit it to upgrade.
    windlass.dev/istio-version: "1.30.3"
spec:
  profile: default
  meshConfig:
    accessLogFile: /dev/stdout
  components:
    ingressGateways:
      # Merged with the profile's gateway of this name. Another name would add a second gateway.
      - name: istio-ingressgateway
        enabled: true
        k8s:
          hpaSpec:
            minReplicas: 2
          # For fields that have no setting. A path that matches nothing is an error in the status.
          overlays:
            - kind: Deployment
              name: istio-ingressgateway
              patches:
                # Lets a load balancer stop sending connections before the proxy begins to drain.
                - path: spec.template.spec.containers.[name:istio-proxy].lifecycle
                  value:
                    preStop:
                      sleep: {seconds: 10}
