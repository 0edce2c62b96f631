package dev.restmapper.internal.fabric8;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.internal.wire.StreamFailure;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a request and waits for it on the caller's thread. fabric8's own calls hide the server's
 * warnings, and the body of a 404, which tells a missing object from a URL that is not served.
 */
public final class BlockingRequests {
  /** A reply with any status. */
  public final class Answer {
    private final String action;
    private final HttpResponse<String> response;

    private Answer(String action, HttpResponse<String> response) {
      this.action = action;
      this.response = response;
    }

    public int code() {
      return response.code();
    }

    public String body() {
      return nullToEmpty(response.body());
    }

    public List<String> warnings() {
      return ResponseHeaders.warnings(response);
    }

    public boolean isSuccess() {
      return response.isSuccessful();
    }

    /** The server's reason, if it is not a success. */
    public StreamFailure failure() {
      redactor.saw(response);
      return StreamFailure.ofReply(
          code(), body(), ResponseHeaders.retryAfter(response), redactor::redact);
    }

    /** Throws a KubernetesClientException with the server's reason, unless it is a success. */
    public String successBody() {
      if (isSuccess()) {
        return body();
      }
      throw new KubernetesClientException(
          "Cannot " + action + ": " + failure().describe(), code(), null);
    }
  }

  /** What a write sends. */
  public record Body(String method, String contentType, String text) {}

  private final KubernetesClient client;
  private final Supplier<HttpClient> httpClient;
  private final Redactor redactor;

  /** Sends requests as the user's own client would, with its retries. */
  public BlockingRequests(KubernetesClient client) {
    this(client, client::getHttpClient);
  }

  private BlockingRequests(KubernetesClient client, Supplier<HttpClient> httpClient) {
    this.client = client;
    this.httpClient = httpClient;
    redactor = new Redactor(client);
  }

  /** Sends each request once, and leaves it to the caller to tell the mapper what has changed. */
  public static BlockingRequests bare(KubernetesClient client) {
    HttpClient http =
        DerivedClients.withoutRetries(client, client.getHttpClient())
            .newBuilder()
            .addOrReplaceInterceptor(DerivedClients.MAPPER_INTERCEPTOR, null)
            .build();
    return new BlockingRequests(client, () -> http);
  }

  /** Sends a GET, as {@link #send} does. */
  public Answer get(String action, String path, String query, String accept, long timeoutNanos) {
    return send(action, path, query, accept, null, timeoutNanos);
  }

  /**
   * Waits for the reply.
   *
   * @param action what the request does, to follow "Cannot" in an error
   * @param body null for a GET
   * @param timeoutNanos the longest wait, retries included
   * @throws KubernetesClientException if there is no reply
   */
  public Answer send(
      String action,
      String path,
      String query,
      String accept,
      @Nullable Body body,
      long timeoutNanos) {
    HttpClient http = httpClient.get();
    HttpRequest.Builder request =
        http.newHttpRequestBuilder()
            .uri(DerivedClients.uri(client, path, query))
            .setHeader("Accept", accept)
            .timeout(client.getConfiguration().getRequestTimeout(), MILLISECONDS);
    if (body != null) {
      request.method(body.method(), body.contentType(), body.text());
    }
    try {
      // An interceptor, such as one that asks for a token, may throw before there is a future.
      return new Answer(
          action, http.sendAsync(request.build(), String.class).get(timeoutNanos, NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KubernetesClientException("Cannot " + action + ": interrupted", e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      throw new KubernetesClientException(
          "Cannot " + action + ": " + StreamFailure.ofClientError(e).describe(), e);
    }
  }
}
