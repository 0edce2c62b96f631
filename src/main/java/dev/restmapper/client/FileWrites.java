package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.yaml.Dialect;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.runtime.RawExtension;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.internal.OperationContext;
import io.fabric8.kubernetes.client.dsl.internal.PatchUtils;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Puts a file's content into the writes of one item. fabric8 copies and amends an item in many
 * places and then serializes it as its class says, so the request is the one place that all pass.
 * This stands before the HTTP client, so that a user's interceptors see what is really sent.
 */
record FileWrites(
    HttpClient http, HasMetadata item, FileContent content, KubernetesSerialization json)
    implements HttpClient {
  /** Returns the context in which to write an item, which is the same if it is from no file. */
  static OperationContext contextFor(HasMetadata item, OperationContext context) {
    FileContent content = FileContent.of(item).orElse(null);
    if (content == null || context.getHttpClient() instanceof FileWrites) {
      return context;
    }
    MappedClient client = MappedClient.of(context);
    return context.withClient(
        client.with(
            new FileWrites(
                client.getHttpClient(), item, content, client.getKubernetesSerialization())));
  }

  /** Gives an item's content to the copy that fabric8 makes to put it into another namespace. */
  static <T extends HasMetadata, R extends Resource<T>> R carry(T item, R resource) {
    FileContent.carry(item, resource.item());
    return resource;
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, Class<T> type) {
    String body = nullToEmpty(request.bodyString());
    if (!isTheItem(request.method(), body) || !(request instanceof StandardHttpRequest write)) {
      return http.sendAsync(request, type);
    }
    // A server reads the body of an apply as YAML.
    String restored = Dialect.jsonAsYaml(content.restoreIn(body));
    return http.sendAsync(
        write.newBuilder().method(write.method(), write.getContentType(), restored).build(), type);
  }

  /** A patch may also be the caller's own, and the file's nulls would delete fields in that. */
  private boolean isTheItem(String method, String body) {
    return body.startsWith("{")
        && (!method.equals("PATCH")
            || lessWhatFabric8Sets(body).equals(lessWhatFabric8Sets(json.asJson(item))));
  }

  private Map<?, ?> lessWhatFabric8Sets(String text) {
    Map<?, ?> object = json.unmarshal(text, Map.class);
    object.remove("apiVersion");
    if (object.get("metadata") instanceof Map<?, ?> metadata) {
      metadata.remove("namespace");
      metadata.remove("resourceVersion");
    }
    return object;
  }

  /**
   * Returns a JSON patch that makes a stored object equal to the item, or to fabric8's copy of it.
   * fabric8's compares what the class writes, less its empty lists, so more steps follow for the
   * rest of the file's content.
   */
  String jsonPatch(HasMetadata stored, HasMetadata wanted) {
    // As in fabric8, the item's resourceVersion is then part of the patch, if it has one.
    stored.getMetadata().setResourceVersion(null);
    List<?> differences =
        json.unmarshal(PatchUtils.jsonDiff(stored, wanted, false, json), List.class);
    List<Object> steps = new ArrayList<>(differences);
    Map<?, ?> inFile = json.unmarshal(content.restoreIn(json.asJson(wanted)), Map.class);
    inFile.remove("metadata");
    String compared = PatchUtils.withoutRuntimeState(wanted, PatchUtils.Format.JSON, false, json);
    addSteps("", json.unmarshal(compared, Map.class), inFile, steps);
    return json.asJson(steps);
  }

  private static void addSteps(
      String path, Map<?, ?> compared, Map<?, ?> inFile, List<Object> steps) {
    inFile.forEach(
        (name, value) -> {
          String pointer = path + "/" + name.toString().replace("~", "~0").replace("/", "~1");
          if (value instanceof Map<?, ?> members
              && compared.get(name) instanceof Map<?, ?> others) {
            addSteps(pointer, others, members, steps);
          } else if (!compared.containsKey(name) || !Objects.equals(value, compared.get(name))) {
            steps.add(Map.of("op", "add", "path", pointer, "value", new RawExtension(value)));
          }
        });
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytes(
      HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    return http.consumeBytes(request, consumer);
  }

  @Override
  public DerivedClientBuilder newBuilder() {
    return http.newBuilder();
  }

  @Override
  public WebSocket.Builder newWebSocketBuilder() {
    return http.newWebSocketBuilder();
  }

  @Override
  public HttpRequest.Builder newHttpRequestBuilder() {
    return http.newHttpRequestBuilder();
  }

  @Override
  public boolean isClosed() {
    return http.isClosed();
  }

  @Override
  public void close() {
    http.close();
  }
}
