package dev.restmapper.internal.mock;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.internal.mock.json.ApiError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a field selector into a test of an object. Like a server, it knows only some fields. */
final class FieldSelectors {
  /** One term and its comma. A backslash escapes a comma, an equals sign or itself. */
  private static final Pattern TERM =
      Pattern.compile(
          "(?:(?<field>[^,=!]++)(?<sign>==?|!=)(?<value>(?:[^\\\\,=]|\\\\[\\\\,=])*+))?(?:,|\\z)");

  private static final String REFERENCE =
      "%1$s.kind %1$s.namespace %1$s.name %1$s.uid %1$s.apiVersion %1$s.resourceVersion %1$s.fieldPath";

  /** The selectable fields of built-in resources, beside the name and the namespace. */
  private static final ImmutableMap<String, String> BUILT_IN =
      ImmutableMap.<String, String>builder()
          .put("certificatesigningrequests.certificates.k8s.io", "spec.signerName")
          .put(
              "events",
              "reason reportingComponent source type " + REFERENCE.formatted("involvedObject"))
          .put(
              "events.events.k8s.io",
              "reason reportingController type " + REFERENCE.formatted("regarding"))
          .put("jobs.batch", "status.successful")
          .put("namespaces", "status.phase")
          .put("nodes", "spec.unschedulable")
          .put(
              "pods",
              "spec.hostNetwork spec.nodeName spec.restartPolicy spec.schedulerName"
                  + " spec.serviceAccountName status.nominatedNodeName status.phase status.podIP")
          .put("replicationcontrollers", "status.replicas")
          .put("resourceslices.resource.k8s.io", "spec.driver spec.nodeName")
          .put("secrets", "type")
          .put("services", "spec.clusterIP spec.type")
          .buildOrThrow();

  /** Built-in fields that are selected by another name than their own. */
  private static final ImmutableMap<String, String> PATHS =
      ImmutableMap.of("source", "source.component", "status.successful", "status.succeeded");

  /** What a built-in field is taken for when it is absent, where that is not empty text. */
  private static final ImmutableMap<String, String> WHEN_ABSENT =
      ImmutableMap.of(
          "Pod spec.hostNetwork", "false",
          "Node spec.unschedulable", "false",
          "ReplicationController status.replicas", "0",
          "Job status.successful", "0",
          "Secret type", "Opaque",
          "Service spec.type", "ClusterIP");

  private FieldSelectors() {}

  static Predicate<JsonObject> parse(String selector, ResourceType type) {
    List<Predicate<JsonObject>> terms = new ArrayList<>();
    Matcher next = TERM.matcher(selector);
    while (next.regionStart() < selector.length()) {
      if (!next.lookingAt()) {
        throw ApiError.badRequest("unable to parse the field selector \"" + selector + "\"");
      }
      if (next.group("field") != null) {
        String value = next.group("value").replaceAll("\\\\(.)", "$1");
        Predicate<JsonObject> equal = equal(type, next.group("field"), value);
        terms.add(next.group("sign").equals("!=") ? equal.negate() : equal);
      }
      next.region(next.end(), selector.length());
    }
    return object -> terms.stream().allMatch(term -> term.test(object));
  }

  /** The one name that a selector lets pass; empty if it does not say. */
  static String onlyName(String selector) {
    return TERM.matcher(selector)
        .results()
        .map(term -> term.group().replaceFirst(",$", ""))
        .filter(term -> term.startsWith("metadata.name="))
        .map(term -> term.replaceFirst("^[^=]*==?", ""))
        .findFirst()
        .orElse("");
  }

  private static Predicate<JsonObject> equal(ResourceType type, String field, String value) {
    if (!selectable(type).contains(field)) {
      throw ApiError.badRequest("field label not supported: " + field);
    }
    String dotted = type.builtIn() ? PATHS.getOrDefault(field, field) : field;
    String[] path = Splitter.on('.').splitToStream(dotted).toArray(String[]::new);
    String absent = type.builtIn() ? WHEN_ABSENT.getOrDefault(type.kind() + " " + field, "") : "";
    return object -> value.equals(Objects.toString(object.at(path), absent));
  }

  private static List<String> selectable(ResourceType type) {
    List<String> fields = new ArrayList<>(List.of("metadata.name"));
    if (type.mapping().isNamespaced() || !BUILT_IN.containsKey(type.name())) {
      fields.add("metadata.namespace");
    }
    Splitter.on(' ').split(BUILT_IN.getOrDefault(type.name(), "")).forEach(fields::add);
    for (JsonObject declared : type.crdVersion().objects("selectableFields")) {
      fields.add(declared.text("jsonPath").replaceFirst("^\\.", ""));
    }
    return fields;
  }
}
