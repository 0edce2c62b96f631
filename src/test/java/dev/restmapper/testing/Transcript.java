package dev.restmapper.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;

/**
 * Replies, without what may differ between two right servers. Uids and resourceVersions are
 * numbered as they appear, so it still shows which are the same. An object is its metadata, each
 * manager's fields with their values and, for a custom kind, its whole content.
 */
final class Transcript {
  /** What a real server defaults in the tests' objects, and an updater then owns. */
  private static final Pattern DEFAULTED =
      Pattern.compile(
          "/f:(imagePullPolicy|terminationMessage\\w+|targetPort|strategy|dnsPolicy|restartPolicy"
              + "|schedulerName|securityContext|terminationGracePeriodSeconds|revisionHistoryLimit"
              + "|progressDeadlineSeconds|\\w+TrafficPolicy|sessionAffinity)\\b|^(/f:spec)?/f:type");

  private static final Pattern UID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}+){4}");

  final List<String> lines = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();

  static void assertSame(List<String> mocked, List<String> real) {
    assertThat(mocked).hasSameSizeAs(real);
    SoftAssertions.assertSoftly(
        softly ->
            Streams.forEachPair(
                mocked.stream(), real.stream(), (m, r) -> softly.assertThat(m).isEqualTo(r)));
  }

  Api.Reply add(String request, Api.Reply reply) {
    // Which option of a failed anyOf or oneOf is named is the server's guess at what was meant.
    Object causes =
        reply.body().text("message").matches("(?s).*(any|one)Of.*") ? "an option" : reply.causes();
    add(
        "%s: %s %s %s"
            .formatted(
                request.replaceAll("(continue|resourceVersion)=[^&]+", "$1"),
                reply.code(),
                causes,
                reply.code() < 400 ? reply.warnings() : ""),
        reply.body());
    return reply;
  }

  void add(String heading, JsonObject body) {
    lines.add(numberUids(heading + "\n" + describe(body)));
  }

  private String numberUids(String text) {
    return UID.matcher(text).replaceAll(uid -> number(uid.group()));
  }

  private String number(String text) {
    return text.isEmpty() ? "" : "#" + numbers.computeIfAbsent(text, unused -> numbers.size());
  }

  private String describe(JsonObject body) {
    if (body.text("kind").equals("Status")) {
      TreeSet<String> conflicts = new TreeSet<>();
      body.objects("details", "causes").stream()
          .filter(cause -> cause.text("reason").equals("FieldManagerConflict"))
          .forEach(cause -> conflicts.add(cause.text("message") + " " + cause.text("field")));
      // A real server gives a 500 no reason.
      String reason = body.number("code") == 500 ? "" : body.text("reason");
      return body.text("status") + " " + reason + " " + conflicts;
    }
    if (body.containsKey("items")) {
      return List.of(
              body.text("kind"),
              body.meta("continue").isEmpty() ? "last page" : "more",
              body.number("metadata", "remainingItemCount"),
              body.objects("items").stream().map(this::describeObject).toList())
          .toString();
    }
    return body.text("apiVersion") + " " + body.text("kind") + " " + describeObject(body);
  }

  private String describeObject(JsonObject object) {
    JsonObject shown =
        object
            .object("metadata")
            .mapValues(
                (field, value) ->
                    switch (field) {
                      case "managedFields" -> null;
                      case "resourceVersion" -> number((String) value);
                      case "creationTimestamp", "deletionTimestamp" ->
                          value.equals(Json.NULL) ? null : "set";
                      default -> value.equals(Json.NULL) ? null : value;
                    });
    if (object.text("apiVersion").contains("example.com")) {
      shown = shown.with("content", object.with("metadata", null));
    }
    String head = numberUids(sorted(shown).toString());
    // Uids are random, so these lines are sorted by their numbers.
    TreeSet<String> owned = new TreeSet<>();
    for (JsonObject entry : object.objects("metadata", "managedFields")) {
      // A real server records no time for a scale.
      boolean timed = entry.containsKey("time") && !entry.text("subresource").equals("scale");
      String owner = sorted(entry.with("fieldsV1", null).with("time", timed)).toString();
      ownedValues("", entry.object("fieldsV1"), object)
          .forEach(
              (path, value) ->
                  owned.add(numberUids("\n  " + owner + " " + path + " = " + sorted(value))));
    }
    return head + String.join("", owned);
  }

  /** Each path in a FieldsV1 tree, with the value there. For a list, the order of its keys. */
  private static Map<String, Object> ownedValues(String path, JsonObject tree, Object value) {
    Map<String, Object> values = new TreeMap<>();
    if (DEFAULTED.matcher(path).find()) {
      return values;
    }
    if (tree.isEmpty() || tree.containsKey(".")) {
      values.put(path, outline(value));
    }
    tree.with(".", null)
        .forEach(
            (step, below) ->
                values.putAll(
                    ownedValues(path + "/" + step, (JsonObject) below, child(value, step))));
    return values;
  }

  private static Object child(Object parent, String step) {
    String text = step.substring(2);
    if (step.startsWith("f:")) {
      return Json.asObject(parent).get(text);
    }
    Object key = Api.yaml("key: " + text).get("key");
    return Json.asList(parent).stream()
        .filter(
            item ->
                key instanceof JsonObject fields
                    ? Json.asObject(item).entrySet().containsAll(fields.entrySet())
                    : item.equals(key))
        .findFirst()
        .orElse(null);
  }

  /** A value without its defaulted fields, and without the empty objects that Go structs add. */
  private static Object outline(Object value) {
    if (value instanceof JsonObject object) {
      JsonObject kept =
          object.mapValues(
              (name, field) ->
                  DEFAULTED.matcher("/item/f:" + name).find() || name.endsWith("Time")
                      ? null
                      : outline(field));
      return kept.isEmpty() ? null : kept;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Transcript::outline).toList();
    }
    return Json.NULL.equals(value) || "".equals(value) ? null : value;
  }

  private static Object sorted(Object value) {
    if (value instanceof JsonObject object) {
      Map<String, Object> fields = new TreeMap<>();
      object.forEach((name, field) -> fields.put(name, sorted(field)));
      return fields;
    }
    return value instanceof List<?> list ? list.stream().map(Transcript::sorted).toList() : value;
  }
}
