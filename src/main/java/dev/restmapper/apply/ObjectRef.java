package dev.restmapper.apply;

import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.wire.StoredCrd;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;

/**
 * Names an object, in whichever version.
 *
 * @param namespace empty for a cluster-scoped object
 */
record ObjectRef(GroupKind kind, String namespace, String name) {
  static ObjectRef ofNamespace(String name) {
    return new ObjectRef(Manifest.NAMESPACE, "", name);
  }

  static ObjectRef ofCrd(RestMapping served) {
    return new ObjectRef(Manifest.CRD, "", StoredCrd.nameOf(served));
  }

  Place place() {
    return new Place(kind, namespace);
  }

  @Override
  public String toString() {
    return name.isEmpty()
        ? place().toString()
        : Text.oneLine(kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name));
  }
}
