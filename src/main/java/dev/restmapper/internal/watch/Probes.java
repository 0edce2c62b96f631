package dev.restmapper.internal.watch;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import java.io.IOException;

/**
 * Blocking checks that an informer would be let in. fabric8 logs a stack trace for each informer
 * that fails; these only throw.
 */
public final class Probes {
  private Probes() {}

  /** Lists up to {@code limit} objects. */
  public static GenericKubernetesResourceList list(
      FilterWatchListDeletable<GenericKubernetesResource, GenericKubernetesResourceList, ?>
          resource,
      long limit) {
    return resource.list(new ListOptionsBuilder().withLimit(limit).build());
  }

  /** Opens a watch from the end of a list, and closes it. */
  public static void watch(
      FilterWatchListDeletable<GenericKubernetesResource, GenericKubernetesResourceList, ?>
          resource,
      GenericKubernetesResourceList from) {
    Watcher<GenericKubernetesResource> deaf =
        new Watcher<>() {
          @Override
          public void eventReceived(Action action, GenericKubernetesResource object) {}

          @Override
          public void onClose(WatcherException cause) {}
        };
    // The selector matches nothing: fabric8's mock hangs if a watch closes while it is sending.
    // The timeout ends a watch that opens after this thread has been interrupted.
    resource
        .watch(
            new ListOptionsBuilder()
                .withResourceVersion(from.getMetadata().getResourceVersion())
                .withLabelSelector("restmapper.dev/probe=none")
                .withTimeoutSeconds(5L)
                .build(),
            deaf)
        .close();
  }

  /** The HTTP status behind an error, or -1 if the server gave none. */
  public static int statusOf(Throwable error) {
    return Throwables.getCausalChain(error).stream()
        .mapToInt(
            cause -> cause instanceof KubernetesClientException failure ? failure.getCode() : -1)
        .filter(code -> code > 0)
        .findFirst()
        .orElse(-1);
  }

  /** Names the cause on one line, without fabric8's message, which holds the URL. */
  public static String describe(Throwable error) {
    int status = statusOf(error);
    Throwable root = Throwables.getRootCause(error);
    if (status > 0) {
      return "HTTP " + status;
    }
    String message = nullToEmpty(root.getMessage());
    return !message.isBlank()
            && (root instanceof IOException || root instanceof KubernetesClientException)
        ? CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(message, 200, "..."), ' ')
        : root.getClass().getSimpleName();
  }
}
