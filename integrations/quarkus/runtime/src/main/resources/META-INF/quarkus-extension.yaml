metadata:
  keywords: [kubernetes, discovery, crd, operator]
  categories: [cloud]
  config: [quarkus.restmapper.]
