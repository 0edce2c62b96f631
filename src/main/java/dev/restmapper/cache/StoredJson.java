package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.JsonSlice.Member;
import dev.restmapper.mapping.GroupVersionKind;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Copies an object's JSON byte for byte, but for its type and the members that are dropped. */
final class StoredJson {
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  private final ByteArrayOutputStream out;
  private boolean needsComma;

  private StoredJson(int size) {
    out = new ByteArrayOutputStream(size);
  }

  static byte[] of(
      JsonSlice object, GroupVersionKind gvk, boolean metadataOnly, boolean keepBookkeeping) {
    StoredJson json = new StoredJson(object.length() + 128);
    // The items of a built-in list have no type, and metadata comes as PartialObjectMetadata.
    json.out.writeBytes(
        ("{\"apiVersion\":" + quote(gvk.apiVersion()) + ",\"kind\":" + quote(gvk.kind()))
            .getBytes(UTF_8));
    json.needsComma = true;
    for (Member member : object.members()) {
      switch (member.name()) {
        case "apiVersion", "kind" -> {}
        case "metadata" -> {
          if (keepBookkeeping) {
            json.copy(member);
          } else {
            json.copyWithoutBookkeeping(member);
          }
        }
        default -> {
          // An extension server may ignore the request for metadata.
          if (!metadataOnly) {
            json.copy(member);
          }
        }
      }
    }
    json.close();
    return json.out.toByteArray();
  }

  /** A type's name has no control characters, but an extension server's may have any other. */
  private static String quote(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private void copyWithoutBookkeeping(Member metadata) {
    open(metadata);
    for (Member member : metadata.value().members()) {
      if (member.name().equals("annotations")) {
        copyWithoutLastApplied(member);
      } else if (!member.name().equals("managedFields")) {
        copy(member);
      }
    }
    close();
  }

  private void copyWithoutLastApplied(Member annotations) {
    List<Member> kept =
        annotations.value().members().stream()
            .filter(annotation -> !annotation.name().equals(LAST_APPLIED))
            .toList();
    if (!kept.isEmpty()) {
      open(annotations);
      kept.forEach(this::copy);
      close();
    }
  }

  private void copy(Member member) {
    writeKey(member);
    member.value().writeTo(out);
    needsComma = true;
  }

  private void open(Member member) {
    writeKey(member);
    out.write('{');
    needsComma = false;
  }

  private void close() {
    out.write('}');
    needsComma = true;
  }

  private void writeKey(Member member) {
    if (needsComma) {
      out.write(',');
    }
    member.key().writeTo(out);
    out.write(':');
  }
}
