package dev.restmapper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.json.Json;
import dev.restmapper.internal.json.JsonObject;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Bare requests to one server, in one namespace, with a transcript of the replies. In a path, a
 * leading {@code gizmos}, {@code things}, {@code deployments}, {@code roles}, {@code rolebindings}
 * or core resource stands for its collection. Bodies are YAML.
 */
final class Api {
  static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
  static final String METADATA_ONLY =
      "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadata";

  record Reply(int code, JsonObject body, List<String> warnings) {
    /** The reason and the field of each cause of a 422, such as {@code Required spec.size}. */
    Set<String> causes() {
      return body.objects("details", "causes").stream()
          .filter(cause -> cause.text("reason").startsWith("FieldValue"))
          .map(cause -> cause.text("reason").replace("FieldValue", "") + " " + cause.text("field"))
          .collect(toCollection(TreeSet::new));
    }

    void expectInvalid(String... causes) {
      expect(422);
      assertThat(causes()).as("the causes of %s", body).containsExactlyInAnyOrder(causes);
    }

    JsonObject expect(int expected) {
      assertThat(code).as("the code of %s", body).isEqualTo(expected);
      return body;
    }

    JsonObject ok() {
      assertThat(code).as("the code of %s", body).isBetween(200, 201);
      return body;
    }

    List<String> names() {
      return ok().objects("items").stream().map(item -> item.meta("name")).toList();
    }
  }

  final KubernetesClient client;
  final String namespace;
  final Transcript transcript;

  /** The user to impersonate, and then the groups. */
  private final List<String> identity;

  private Api(
      KubernetesClient client, String namespace, Transcript transcript, List<String> identity) {
    this.client = client;
    this.namespace = namespace;
    this.transcript = transcript;
    this.identity = identity;
  }

  Api(KubernetesClient client, String namespace) {
    this(client, namespace, new Transcript(), List.of());
    unrecorded("POST", "/api/v1/namespaces", "{metadata: {name: " + namespace + "}}").ok();
  }

  /** Sends requests as a user, who is followed by groups. */
  Api as(String... identity) {
    return new Api(client, namespace, transcript, List.of(identity));
  }

  /** The group of this namespace's own custom kinds. */
  String group() {
    return namespace + ".example.com";
  }

  /** A CRD for {@code things}. Its versions are v1, which is stored, v2 and so on. */
  JsonObject thingCrd(JsonObject... schemas) {
    List<JsonObject> versions = new ArrayList<>();
    for (JsonObject schema : schemas) {
      versions.add(
          yaml("{served: true, subresources: {status: {}}}")
              .with("name", "v" + (versions.size() + 1))
              .with("storage", versions.isEmpty())
              .withAt(List.of("schema", "openAPIV3Schema"), schema));
    }
    return JsonObject.ofKind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
        .withMeta("name", "things." + group())
        .with(
            "spec",
            yaml("{scope: Namespaced, names: {kind: Thing, plural: things}}")
                .with("group", group())
                .with("versions", versions));
  }

  /** Creates or changes a CRD. A real server's reply comes before its controllers' work. */
  Reply applyCrd(JsonObject crd, String query) {
    return exchange(
        "PATCH",
        CRDS + "/" + crd.meta("name") + "?fieldManager=test" + query,
        Map.of("Content-Type", "application/apply-patch+yaml"),
        Json.write(crd));
  }

  void installThings(JsonObject crd) {
    applyCrd(crd, "").ok();
    await("GET", "things", "", 200);
  }

  /** Repeats a request until a real server's caches have caught up. */
  void await(String method, String path, String yaml, int code) {
    Waits.untilPasses(() -> unrecorded(method, path, yaml).expect(code));
  }

  static CustomResourceDefinition gizmoCrd() {
    return Recordings.JSON.unmarshal(
        Api.class.getResourceAsStream("/mock/gizmo-crd.yaml"), CustomResourceDefinition.class);
  }

  static JsonObject yaml(String text) {
    return Json.parseObject("---\n" + text);
  }

  static String query(String name, String value) {
    return name + "=" + URLEncoder.encode(value, UTF_8);
  }

  URI uri(String path) {
    String prefix =
        switch (path.replaceFirst("[/?].*", "")) {
          case "gizmos" -> "apis/example.com/v1";
          case "things" -> "apis/" + group() + "/v1";
          case "deployments" -> "apis/apps/v1";
          case "roles", "rolebindings" -> "apis/rbac.authorization.k8s.io/v1";
          default -> "api/v1";
        };
    return URI.create(
        client.getMasterUrl()
            + (path.startsWith("/")
                ? path.substring(1).replace("NS", namespace)
                : prefix + "/namespaces/" + namespace + "/" + path));
  }

  Reply get(String path) {
    return send("GET", path, "", "");
  }

  Reply get(String path, String accept) {
    return transcript.add("GET " + path, exchange("GET", path, Map.of("Accept", accept), ""));
  }

  Reply create(String path, String yaml) {
    return create(path, yaml(yaml));
  }

  Reply create(String path, JsonObject object) {
    return send("POST", path, "application/json", Json.write(typed(path, object)));
  }

  Reply update(String path, JsonObject object) {
    return send("PUT", path, "application/json", Json.write(object));
  }

  Reply apply(String path, String yaml) {
    return apply(path, yaml(yaml));
  }

  Reply apply(String path, JsonObject object) {
    String name = path.replaceFirst("^[a-z]+/([^/?]+).*", "$1");
    JsonObject named = typed(path, object).withMeta("name", name);
    return send("PATCH", path, "application/apply-patch+yaml", Json.write(named));
  }

  /** The type is {@code merge}, {@code strategic-merge} or {@code json}. */
  Reply patch(String path, String type, String yaml) {
    String json = Json.write(yaml("patch: " + yaml).get("patch"));
    return send("PATCH", path, "application/" + type + "-patch+json", json);
  }

  Reply delete(String path) {
    return send("DELETE", path, "", "");
  }

  Reply delete(String path, String options) {
    return send("DELETE", path, "application/json", Json.write(yaml(options)));
  }

  Reply send(String method, String path, String contentType, String body) {
    return transcript.add(
        method + " " + path, exchange(method, path, Map.of("Content-Type", contentType), body));
  }

  /** For a request whose number or reply depends on timing. */
  Reply unrecorded(String method, String path, String yaml) {
    String body = yaml.isEmpty() ? "" : Json.write(typed(path, yaml(yaml)));
    return exchange(method, path, Map.of("Content-Type", "application/json"), body);
  }

  WatchedEvents watch(String path, String accept) {
    return new WatchedEvents(this, path, accept);
  }

  private JsonObject typed(String path, JsonObject object) {
    Map<String, JsonObject> kinds =
        Map.of(
            "gizmos", JsonObject.ofKind("example.com/v1", "Gizmo"),
            "things", JsonObject.ofKind(group() + "/v1", "Thing"),
            "deployments", JsonObject.ofKind("apps/v1", "Deployment"),
            "services", JsonObject.ofKind("v1", "Service"),
            "secrets", JsonObject.ofKind("v1", "Secret"),
            "configmaps", JsonObject.ofKind("v1", "ConfigMap"));
    return kinds.getOrDefault(path.replaceFirst("[/?].*", ""), JsonObject.EMPTY).withAll(object);
  }

  private Reply exchange(String method, String path, Map<String, String> headers, String body) {
    HttpRequest.Builder request = client.getHttpClient().newHttpRequestBuilder().uri(uri(path));
    if (headers.containsKey("Accept")) {
      request.header("Accept", headers.get("Accept"));
    }
    for (int i = 0; i < identity.size(); i++) {
      request.header(i == 0 ? "Impersonate-User" : "Impersonate-Group", identity.get(i));
    }
    request.method(method, headers.get("Content-Type"), body.isEmpty() ? null : body);
    HttpResponse<String> response =
        client
            .getHttpClient()
            .sendAsync(request.build(), String.class)
            .orTimeout(20, TimeUnit.SECONDS)
            .join();
    String text = response.body();
    return new Reply(
        response.code(),
        text.startsWith("{") ? Json.parseObject(text) : JsonObject.EMPTY,
        response.headers("Warning").stream()
            .filter(warning -> warning.contains("unknown field"))
            .sorted()
            .toList());
  }
}
