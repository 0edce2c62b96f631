package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.yaml.Dialect;
import io.fabric8.kubernetes.api.model.HasMetadata;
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
import java.util.concurrent.CompletableFuture;

/**
 * Puts a file's content into the writes of one item. fabric8 copies and amends an item in many
 * places and then serializes it as its class says, so the request is the one place that all pass.
 * This stands before the HTTP client, so that a user's interceptors see what is really sent.
 */
record FileWrites(HttpClient http, FileContent content) implements HttpClient {
  /** Returns the context in which to write an item, which is the same if it is from no file. */
  static OperationContext contextFor(HasMetadata item, OperationContext context) {
    FileContent content = FileContent.of(item).orElse(null);
    return content == null || context.getHttpClient() instanceof FileWrites
        ? context
        : context.withClient(
            MappedClient.of(context).with(new FileWrites(context.getHttpClient(), content)));
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, Class<T> type) {
    String body = nullToEmpty(request.bodyString());
    if (!body.startsWith("{") || !(request instanceof StandardHttpRequest write)) {
      return http.sendAsync(request, type);
    }
    // A server reads the body of an apply as YAML.
    String restored = Dialect.jsonAsYaml(content.restoreIn(body));
    return http.sendAsync(
        write.newBuilder().method(write.method(), write.getContentType(), restored).build(), type);
  }

  /**
   * Returns a JSON patch that makes a stored object equal to the item. fabric8's compares what the
   * class writes, less its empty lists, so the file's content is set on top of that.
   */
  String jsonPatch(HasMetadata stored, HasMetadata item, KubernetesSerialization json) {
    // As in fabric8, the item's resourceVersion is then part of the patch, if it has one.
    stored.getMetadata().setResourceVersion(null);
    List<?> differences =
        json.unmarshal(PatchUtils.jsonDiff(stored, item, false, json), List.class);
    List<Object> steps = new ArrayList<>(differences);
    Map<?, ?> wanted = json.unmarshal(content.restoreIn(json.asJson(item)), Map.class);
    wanted.forEach(
        (name, value) -> {
          if (value != null && !name.equals("metadata")) {
            String pointer = "/" + name.toString().replace("~", "~0").replace("/", "~1");
            steps.add(Map.of("op", "add", "path", pointer, "value", value));
          }
        });
    return json.asJson(steps);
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
