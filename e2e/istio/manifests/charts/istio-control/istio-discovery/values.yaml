revision: ""
revisionTags: []
meshConfig: {}
pilot:
  env: {}
  # A key that only this chart knows.
  mood: calm
