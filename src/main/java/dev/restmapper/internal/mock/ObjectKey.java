package dev.restmapper.internal.mock;

/** Where one object is kept. The namespace of a cluster-scoped one is empty. */
record ObjectKey(String table, String namespace, String name) {
  /** Its place in the order of a list. */
  String position() {
    return namespace + "/" + name;
  }

  ObjectKey itsNamespace() {
    return new ObjectKey(ResourceType.NAMESPACES, "", namespace);
  }

  ObjectKey itsCrd() {
    return new ObjectKey(ResourceType.CRDS, "", table);
  }
}
