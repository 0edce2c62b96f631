package dev.restmapper.apply;

import static java.lang.Math.max;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.fabric8.BlockingRequests;
import dev.restmapper.internal.fabric8.BlockingRequests.Answer;
import dev.restmapper.internal.fabric8.BlockingRequests.Body;
import dev.restmapper.internal.fabric8.DerivedClients;
import dev.restmapper.internal.wire.StreamTransport;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Sends the requests of one call, and repeats them as the client's settings say. fabric8's own
 * retries do not suit a set. It would repeat the 500 with which a server refuses an unknown field,
 * and in an outage it would repeat each of thousands of requests. Here, once one request has used
 * up its retries, the others get none. Thread-safe.
 */
final class Requests {
  private static final Duration MAX_REPLY_TIME = StreamTransport.PAGE_TIME;

  /** As in fabric8, the pause doubles five times. */
  private static final int MAX_BACKOFF_FACTOR = 32;

  private final BlockingRequests http;
  private final Scheduler scheduler;
  private final int retryLimit;
  private final Backoff pauses;
  private final long retryUntil;
  private volatile boolean gaveUp;

  Requests(KubernetesClient client, Scheduler scheduler, Duration retryTime) {
    RequestConfig config = DerivedClients.requestConfig(client);
    Duration first = Duration.ofMillis(config.getRequestRetryBackoffInterval());
    http = BlockingRequests.bare(client);
    this.scheduler = scheduler;
    retryLimit = config.getRequestRetryBackoffLimit();
    pauses = new Backoff(scheduler, first, first.multipliedBy(MAX_BACKOFF_FACTOR));
    retryUntil = scheduler.nanoTime() + Scheduler.nanos(retryTime);
  }

  /** Returns the last reply, with any status. It throws if the last try got none. */
  Answer send(String action, String path, String query, @Nullable Body body) {
    Backoff backoff = pauses.fresh();
    for (int retries = 0; ; retries++) {
      Answer answer;
      try {
        answer = http.send(action, path, query, "application/json", body, MAX_REPLY_TIME.toNanos());
      } catch (KubernetesClientException noReply) {
        if (pausedForRetry(retries, backoff.nextNanos())) {
          continue;
        }
        throw noReply;
      }
      if (!mayPass(answer)
          || !pausedForRetry(
              retries, max(backoff.nextNanos(), answer.failure().retryAfter().toNanos()))) {
        return answer;
      }
    }
  }

  private static boolean mayPass(Answer answer) {
    return answer.code() == 429 || (answer.code() >= 500 && !isRefusedBySchema(answer));
  }

  /** Whether the fault is in the object's content. */
  static boolean isRefusedBySchema(Answer answer) {
    return answer.code() == 400
        || answer.code() == 422
        || (answer.code() == 500
            && answer.failure().message().startsWith("failed to create typed"));
  }

  private boolean pausedForRetry(int retries, long nanos) {
    if (gaveUp || retries == retryLimit || retryUntil - scheduler.nanoTime() < nanos) {
      gaveUp = true;
      return false;
    }
    pause(nanos);
    return true;
  }

  static void pause(long nanos) {
    try {
      NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  static KubernetesClientException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new KubernetesClientException("Interrupted while working on an apply set", cause);
  }
}
