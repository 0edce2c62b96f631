package dev.restmapper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.internal.mock.json.Json;
import dev.restmapper.internal.mock.json.JsonObject;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Bare requests to one server, in one namespace, with a transcript of the replies. In a path, a
 * leading {@code gizmos}, {@code deployments} or core resource stands for its collection. Bodies
 * are YAML.
 */
final class Api {
  static final String METADATA_ONLY =
      "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadata";

  record Reply(int code, JsonObject body) {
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
  final Transcript transcript = new Transcript();

  Api(KubernetesClient client, String namespace) {
    this.client = client;
    this.namespace = namespace;
    unrecorded("POST", "/api/v1/namespaces", "{metadata: {name: " + namespace + "}}").ok();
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
        path.startsWith("gizmos")
            ? "apis/example.com/v1"
            : path.startsWith("deployments") ? "apis/apps/v1" : "api/v1";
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
    return send("POST", path, "application/json", Json.write(typed(path, yaml(yaml))));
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
    String body = yaml.isEmpty() ? "" : Json.write(yaml(yaml));
    return exchange(method, path, Map.of("Content-Type", "application/json"), body);
  }

  WatchedEvents watch(String path, String accept) {
    return new WatchedEvents(this, path, accept);
  }

  private static JsonObject typed(String path, JsonObject object) {
    Map<String, JsonObject> kinds =
        Map.of(
            "gizmos", JsonObject.ofKind("example.com/v1", "Gizmo"),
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
    request.method(method, headers.get("Content-Type"), body.isEmpty() ? null : body);
    HttpResponse<String> response =
        client
            .getHttpClient()
            .sendAsync(request.build(), String.class)
            .orTimeout(20, TimeUnit.SECONDS)
            .join();
    String text = response.body();
    return new Reply(
        response.code(), text.startsWith("{") ? Json.parseObject(text) : JsonObject.EMPTY);
  }
}
