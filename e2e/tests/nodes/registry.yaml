# source.test exists nowhere, so whatever a node gets of it came from the mirror.
apiVersion: config.openshift.io/v1
kind: ImageTagMirrorSet
metadata: {name: test}
spec:
  imageTagMirrors:
    - {source: source.test, mirrors: [REGISTRY/mirror], mirrorSourcePolicy: NeverContactSource}
---
apiVersion: config.openshift.io/v1
kind: Image
metadata: {name: cluster}
spec:
  registrySources:
    insecureRegistries: [REGISTRY]
