apiVersion: install.istio.io/v1alpha1
kind: IstioOperator
spec:
  components:
    ingressGateways: [{name: istio-ingressgateway, enabled: false}]
