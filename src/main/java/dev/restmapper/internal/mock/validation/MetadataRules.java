package dev.restmapper.internal.mock.validation;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import dev.restmapper.internal.json.JsonObject;
import java.util.List;

/** What a server requires of the metadata of any object. */
public final class MetadataRules {
  private static final int MAX_ANNOTATION_BYTES = 256 << 10;

  private MetadataRules() {}

  /** Checks the metadata at a path. An object inside another needs no name. */
  public static void check(String path, JsonObject metadata, NameRule names, Causes causes) {
    if (!metadata.text("name").isEmpty()) {
      names.check(path + ".name", metadata.text("name"), causes);
    }
    String prefix = metadata.text("generateName");
    if (!prefix.isEmpty() && !names.allows(prefix.replaceFirst(".-$", "a"))) {
      names.check(path + ".generateName", prefix, causes);
    }
    JsonObject labels = metadata.object("labels");
    for (String key : labels.keySet()) {
      NameRule.QUALIFIED.check(path + ".labels", key, causes);
      NameRule.LABEL_VALUE.check(path + ".labels", labels.text(key), causes);
    }
    checkAnnotations(path + ".annotations", metadata.object("annotations"), causes);
    for (Object finalizer : metadata.list("finalizers")) {
      NameRule.QUALIFIED.check(path + ".finalizers", finalizer.toString(), causes);
    }
    checkOwners(path + ".ownerReferences", metadata.objects("ownerReferences"), causes);
  }

  private static void checkAnnotations(String path, JsonObject annotations, Causes causes) {
    long bytes = 0;
    for (String key : annotations.keySet()) {
      NameRule.QUALIFIED.check(path, Ascii.toLowerCase(key), causes);
      bytes += key.length() + Utf8.encodedLength(annotations.text(key));
    }
    if (bytes > MAX_ANNOTATION_BYTES) {
      causes.tooLong(path, MAX_ANNOTATION_BYTES);
    }
  }

  private static void checkOwners(String path, List<JsonObject> references, Causes causes) {
    for (JsonObject reference : references) {
      for (String field : List.of("apiVersion", "kind", "name", "uid")) {
        if (reference.text(field).isEmpty()) {
          causes.invalid(path + "." + field, "", "must not be empty");
        }
      }
    }
    if (references.stream().filter(reference -> reference.isTrue("controller")).count() > 1) {
      causes.invalid(path, references, "Only one reference can have Controller set to true");
    }
  }

  /** Most built-in kinds take no finalizer without a domain, except for Kubernetes' own. */
  public static void checkFinalizersHaveDomains(JsonObject metadata, Causes causes) {
    List<?> finalizers = metadata.list("finalizers");
    for (int i = 0; i < finalizers.size(); i++) {
      if (!finalizers.get(i).toString().matches("kubernetes|orphan|foregroundDeletion|.*/.*")) {
        causes.invalid(
            "metadata.finalizers[" + i + "]",
            finalizers.get(i),
            "name is neither a standard finalizer name nor is it fully qualified");
      }
    }
  }

  /** Only a delete begins a deletion, and from then on no finalizer can be added. */
  public static void checkUpdate(JsonObject live, JsonObject wanted, Causes causes) {
    if (live.text("deletionTimestamp").isEmpty()) {
      if (!wanted.text("deletionTimestamp").isEmpty()) {
        causes.invalid(
            "metadata.deletionTimestamp", wanted.text("deletionTimestamp"), "field is immutable");
      }
      return;
    }
    List<?> added =
        wanted.list("finalizers").stream()
            .filter(finalizer -> !live.list("finalizers").contains(finalizer))
            .toList();
    if (!added.isEmpty()) {
      causes.forbidden(
          "metadata.finalizers",
          "no new finalizers can be added if the object is being deleted, found new finalizers "
              + added);
    }
  }
}
