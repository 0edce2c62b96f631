package dev.restmapper.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.JsonSlice.Member;
import dev.restmapper.mapping.GroupVersionKind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Copies an object's JSON byte for byte, but for its type and the members that are dropped. */
final class StoredJson {
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  private final ByteBuffer out;
  private boolean needsComma = true;

  private StoredJson(byte[] type, JsonSlice object) {
    out = ByteBuffer.allocate(type.length + object.length()).put(type);
  }

  static byte[] of(
      JsonSlice object, GroupVersionKind gvk, boolean metadataOnly, boolean keepManagedFields) {
    // The items of a built-in list have no type, and metadata comes as PartialObjectMetadata.
    String type = "{\"apiVersion\":" + quote(gvk.apiVersion()) + ",\"kind\":" + quote(gvk.kind());
    StoredJson json = new StoredJson(type.getBytes(UTF_8), object);
    for (Member member : object.members()) {
      switch (member.name()) {
        case "apiVersion", "kind" -> {}
        case "metadata" -> json.copyMetadata(member, metadataOnly, keepManagedFields);
        default -> {
          // An extension server may ignore the request for metadata.
          if (!metadataOnly) {
            json.copy(member);
          }
        }
      }
    }
    json.close();
    return Arrays.copyOf(json.out.array(), json.out.position());
  }

  /** A type's name has no control characters, but an extension server's may have any other. */
  private static String quote(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /**
   * An update that lacks the managed fields leaves them alone, but one that lacks the last-applied
   * annotation erases it. That annotation repeats the whole object, so it goes with the content.
   */
  private void copyMetadata(Member metadata, boolean metadataOnly, boolean keepManagedFields) {
    open(metadata);
    for (Member member : metadata.value().members()) {
      if (metadataOnly && member.name().equals("annotations")) {
        copyWithoutLastApplied(member);
      } else if (keepManagedFields || !member.name().equals("managedFields")) {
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
    out.put((byte) '{');
    needsComma = false;
  }

  private void close() {
    out.put((byte) '}');
    needsComma = true;
  }

  private void writeKey(Member member) {
    if (needsComma) {
      out.put((byte) ',');
    }
    member.key().writeTo(out);
    out.put((byte) ':');
  }
}
