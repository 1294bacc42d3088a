apiVersion: v2
name: istio
description: Keeps Istio installed as IstioOperator resources describe it
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # So that the controller is not taken for a part of Istio.
  windlass.dev/name-label: windlass-istio
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
