package dev.restmapper.client;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes YAML that kubectl takes, in the many ways that people spell it. */
final class RandomYaml {
  private final Random random;

  RandomYaml(long seed) {
    random = new Random(seed);
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String digits(String alphabet, int most) {
    return several(1 + random.nextInt(most), "", () -> any(alphabet.split("")));
  }

  private static String several(int count, String separator, Supplier<String> each) {
    return Stream.generate(each).limit(count).collect(joining(separator));
  }

  /** Any scalar, to follow {@code " key:"}. */
  String scalar() {
    String word = word();
    return any(" ", " ", "\t", "  ")
        + switch (random.nextInt(12)) {
          case 0 -> "'" + word + any("", "\\", "\\L", "''", " -]") + "'";
          case 1 -> '"' + word + any("", "\\'", "\\\\L", "\\L \\P", "\\t\\x41", "\n    b") + '"';
          case 2 -> any("!!str ", "! ", "!Ref ") + word;
          case 3 ->
              any("|", "|-", "|+", ">", ">-")
                  + "\n    "
                  + word
                  + any("", "\n", "\n    b", "\n     b");
          case 4 -> "[" + word + any("", ", -", ",-", ",") + "]";
          case 5 -> any("!!int '0x1F'", "!!float 3", "!!bool 'on'", "!!null ''", "!!binary w6k=");
          default -> word + any("", "", "\t", " # note", "\t# note");
        };
  }

  /** A key that is neither null nor too large a number. */
  String key() {
    return Stream.generate(this::word)
        .filter(word -> word.length() < 16 && !word.matches("~|null|Null|NULL"))
        .findFirst()
        .orElseThrow();
  }

  /** Something that is, or nearly is, a number, a boolean or null. */
  private String word() {
    String sign = any("", "", "", "-", "+");
    return switch (random.nextInt(8)) {
      case 0 -> capitals(any("y", "n", "yes", "no", "on", "off", "true", "false", "null", "~"));
      case 1 -> sign + digits("0123456789_", random.nextBoolean() ? 4 : 22);
      case 2 -> sign + any("0", "0o", "0O", "00") + digits("012345678_", 5);
      case 3 -> sign + any("0x", "0X") + digits("09afAFg_", random.nextBoolean() ? 3 : 18);
      case 4 -> sign + any("0b", "0B") + digits("0112_", 6);
      case 5 ->
          sign
              + any("", "0", digits("0159_", 19))
              + "."
              + any("", digits("00159_", 4))
              + exponent();
      case 6 -> sign + digits("123", 4) + exponent();
      default ->
          any(
              "1:30",
              "2026-01-02",
              "2026-01-02T03:04:05Z",
              "1.2.3",
              "=",
              "inf",
              "NaN",
              "1f",
              "1d",
              "grün",
              "😀");
    };
  }

  private String exponent() {
    return any("", any("e", "E") + any("", "+", "-") + digits("0123", 3));
  }

  private String capitals(String word) {
    return any(
        word,
        Ascii.toUpperCase(word),
        Ascii.toUpperCase(word.substring(0, 1)) + word.substring(1),
        word.charAt(0) + Ascii.toUpperCase(word.substring(1)));
  }

  private String number() {
    int n = 1 + random.nextInt(500);
    return any(
        "" + n,
        "0" + Integer.toOctalString(n),
        "0x" + Integer.toHexString(n),
        "+" + n,
        n + ".0",
        "1_0");
  }

  private String bool() {
    return any("yes", "No", "on", "OFF", "y", "True", "false", "~");
  }

  /** Some of the given members of a flow mapping, each with a comma after it. */
  private String some(String... members) {
    return Stream.of(members)
        .filter(m -> random.nextInt(3) > 0)
        .map(m -> m + ", ")
        .collect(joining());
  }

  /** A document of each of these kinds, which a server accepts. */
  String manifest(String name, String customApiVersion) {
    return IntStream.range(0, 6)
        .mapToObj(
            kind ->
                "---\nmetadata: {%sname: %s}\n%s\n"
                    .formatted(
                        some(
                            "labels: " + any("{}", "~", "{on: a, 0x10: b}"),
                            "finalizers: []",
                            "creationTimestamp: null"),
                        name,
                        body(kind, customApiVersion)))
        .collect(joining());
  }

  private String body(int kind, String customApiVersion) {
    return switch (kind) {
      case 0 ->
          """
          apiVersion: apps/v1
          kind: Deployment
          spec:
            replicas: %s
            selector: {%smatchLabels: &labels {app: web}}
            template:
              metadata: {labels: *labels}
              spec: {%s
                containers: [{name: a, image: a, securityContext: &safe {runAsNonRoot: %s, runAsUser: %s}},
                  {%sname: b, image: b}]}\
          """
              .formatted(
                  number(),
                  some("matchExpressions: []"),
                  some(
                      "nodeSelector: {}",
                      "tolerations: " + any("[]", "~", "[{operator: Exists}]"),
                      "securityContext: {supplementalGroups: [], fsGroup: " + number() + "}",
                      "volumes: [{name: v, secret: {secretName: s, defaultMode: "
                          + number()
                          + "}}]"),
                  bool(),
                  number(),
                  some(
                      "securityContext: "
                          + any("{<<: *safe, runAsUser: 7}", "{runAsUser: 7, <<: *safe}"),
                      "args: " + any("[]", "[-f, -]"),
                      "env: " + any("[]", "[{name: A, value: ~}]"),
                      "stdin: " + bool(),
                      "resources: {limits: {cpu: %s, memory: %s}}"
                          .formatted(
                              any(".5", "1e-3", "100m", number()),
                              any("129e6", "1_000_000", "1Gi"))));
      case 1 ->
          "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec: {%spodSelector: {}}"
              .formatted(
                  some(
                      "ingress: "
                          + any("[]", "[{}]", "[{from: [], ports: [{port: " + number() + "}]}]"),
                      "egress: " + any("[]", "~")));
      case 2 ->
          "apiVersion: v1\nkind: ConfigMap\nimmutable: %s\ndata: {%s}"
              .formatted(bool(), some("a: x", "a: z", "b: ~", "no: '1.10'", "c: !!binary aGk="));
      case 3 ->
          "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nrules: "
              + any(
                  "[]",
                  "~",
                  "[{apiGroups: [''], resources: [pods], verbs: [get], resourceNames: []}]");
      case 4 ->
          "apiVersion: %s\nkind: Widget\nspec:\n%s"
              .formatted(
                  customApiVersion,
                  several(
                      4,
                      "\n",
                      () -> "  k" + random.nextInt(9) + ":" + any(scalar(), " []", " {}")));
      default ->
          "apiVersion: %s\nkind: Gizmo\nspec: {%s}"
              .formatted(
                  customApiVersion,
                  some(
                      "size: " + number(),
                      "tags: " + any("[]", "~", "[a]"),
                      "extra: {a: " + bool() + ", b: []}"));
    };
  }
}
