package dev.restmapper.apply;

import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.GroupKind;

/**
 * A kind and a namespace, which is what one list covers.
 *
 * @param namespace empty for a cluster-scoped kind
 */
record Place(GroupKind kind, String namespace) {
  /** Whether deleting an object of this kind deletes other objects, whoever owns them. */
  static boolean holdsOthers(GroupKind kind) {
    return kind.equals(Manifest.CRD) || kind.equals(Manifest.NAMESPACE);
  }

  ObjectRef named(String name) {
    return new ObjectRef(kind, namespace, name);
  }

  @Override
  public String toString() {
    return Text.oneLine(namespace.isEmpty() ? kind : kind + " in " + namespace);
  }
}
