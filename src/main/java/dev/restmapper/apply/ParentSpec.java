package dev.restmapper.apply;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElseGet;

import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.watch.Selection;
import dev.restmapper.internal.wire.KindNames;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;

/**
 * The parent as the user named it.
 *
 * @param namespace empty for none
 * @param uid empty if any object of this name will do
 * @param isOurs whether the set makes and deletes it
 */
record ParentSpec(GroupVersionKind gvk, String namespace, String name, String uid, boolean isOurs) {
  ParentSpec {
    checkArgument(
        Selection.isName(name),
        "The parent's name is missing or malformed: \"%s\"",
        Text.oneLine(name));
    checkArgument(
        Selection.isNamespace(namespace) || (namespace.isEmpty() && !isOurs),
        "The parent's namespace must be a lower-case DNS label, and is \"%s\"",
        Text.oneLine(namespace));
  }

  static ParentSpec configMap(String namespace, String name) {
    return new ParentSpec(new GroupVersionKind("", "v1", "ConfigMap"), namespace, name, "", true);
  }

  static ParentSpec of(HasMetadata parent) {
    ObjectMeta metadata = requireNonNullElseGet(parent.getMetadata(), ObjectMeta::new);
    return new ParentSpec(
        KindNames.check(GroupVersionKind.of(parent)),
        nullToEmpty(metadata.getNamespace()),
        nullToEmpty(metadata.getName()),
        nullToEmpty(metadata.getUid()),
        false);
  }
}
