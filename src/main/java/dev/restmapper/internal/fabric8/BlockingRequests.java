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
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * Sends a GET on the caller's thread as the user's own client would, with its retries. fabric8's
 * own calls hide the body of a 404, which tells a missing object from a URL that is not served.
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

    /** Throws a KubernetesClientException with the server's reason, unless it is a success. */
    public String successBody() {
      if (response.isSuccessful()) {
        return body();
      }
      redactor.saw(response);
      StreamFailure failure =
          StreamFailure.ofReply(code(), body(), Duration.ZERO, redactor::redact);
      throw new KubernetesClientException(
          "Cannot " + action + ": " + failure.describe(), code(), null);
    }
  }

  private final KubernetesClient client;
  private final Redactor redactor;

  public BlockingRequests(KubernetesClient client) {
    this.client = client;
    redactor = new Redactor(client);
  }

  /**
   * Waits for the reply.
   *
   * @param action what the request does, to follow "Cannot" in an error
   * @param timeoutNanos the longest wait, retries included
   * @throws KubernetesClientException if there is no reply
   */
  public Answer get(String action, String path, String query, String accept, long timeoutNanos) {
    HttpClient http = client.getHttpClient();
    HttpRequest request =
        http.newHttpRequestBuilder()
            .uri(DerivedClients.uri(client, path, query))
            .setHeader("Accept", accept)
            .timeout(client.getConfiguration().getRequestTimeout(), MILLISECONDS)
            .build();
    CompletableFuture<HttpResponse<String>> reply = http.sendAsync(request, String.class);
    try {
      return new Answer(action, reply.get(timeoutNanos, NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KubernetesClientException("Cannot " + action + ": interrupted", e);
    } catch (ExecutionException | TimeoutException e) {
      throw new KubernetesClientException(
          "Cannot " + action + ": " + StreamFailure.ofClientError(e).describe(), e);
    }
  }
}
