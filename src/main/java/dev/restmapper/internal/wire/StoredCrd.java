package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a CRD that was read from a server says of the mappings that it serves. */
public final class StoredCrd {
  /** Stands for a CRD that the server does not have. */
  public static final StoredCrd NOT_FOUND = new StoredCrd(new Wire.Crd(null, null, null));

  private final Wire.CrdSpec spec;
  private final Wire.CrdStatus status;

  public StoredCrd(Wire.Crd crd) {
    spec = requireNonNullElse(crd.spec(), new Wire.CrdSpec(null, null, null));
    status = requireNonNullElse(crd.status(), new Wire.CrdStatus(null, null));
  }

  public static String nameOf(RestMapping mapping) {
    return mapping.gvr().resource() + "." + mapping.gvr().group();
  }

  /** Discovery shows the names that the server has accepted, and only once it is established. */
  public boolean serves(RestMapping mapping) {
    Map<String, @Nullable Object> names = status.acceptedNames();
    return condition("Established", "True").isPresent()
        && names != null
        && mapping.gvk().kind().equals(names.get("kind"))
        && (mapping.isNamespaced() ? "Namespaced" : "Cluster").equals(spec.scope())
        && WireParser.present(spec.versions())
            .contains(new Wire.CrdVersion(mapping.gvk().version(), true));
  }

  /** The server's reason for refusing its names, which shows a moment after the write. */
  public Optional<String> refusal() {
    return condition("NamesAccepted", "False")
        .filter(refusal -> quotesAName(nullToEmpty(refusal.message())))
        .map(refusal -> refusal.reason() + ": " + refusal.message());
  }

  /** Just after a CRD is mended, its status still quotes a name that the spec no longer has. */
  private boolean quotesAName(String message) {
    return Stream.ofNullable(spec.names())
        .flatMap(names -> names.values().stream())
        .flatMap(value -> value instanceof List<?> names ? names.stream() : Stream.of(value))
        .anyMatch(name -> message.contains("\"" + name + "\""));
  }

  private Optional<Wire.Condition> condition(String type, String value) {
    return WireParser.present(status.conditions()).stream()
        .filter(condition -> type.equals(condition.type()) && value.equals(condition.status()))
        .findFirst();
  }
}
