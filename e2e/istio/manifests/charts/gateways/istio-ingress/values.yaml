gateways:
  istio-ingressgateway:
    autoscaleEnabled: true
    type: LoadBalancer
    labels: {istio: ingressgateway}
    ports:
      - {name: status-port, port: 15021, targetPort: 15021}
      - {name: https, port: 443, targetPort: 8443}
