apiVersion: install.istio.io/v1alpha1
kind: IstioOperator
spec:
  hub: $HUB
  tag: $VERSION
  components:
    base: {enabled: true}
    pilot: {enabled: true}
    ingressGateways: [{name: istio-ingressgateway, enabled: true}]
    egressGateways: [{name: istio-egressgateway, enabled: false}]
  values:
    global: {istioNamespace: istio-system}
