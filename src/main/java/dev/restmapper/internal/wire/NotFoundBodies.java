package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Objects;
import java.util.Optional;

/** Tells the two meanings of a 404 apart. One from a proxy may have neither. */
public final class NotFoundBodies {
  private NotFoundBodies() {}

  /** Whether the URL is not served. */
  public static boolean meansNotServed(String body, KubernetesSerialization serialization) {
    return body.strip().equals("404 page not found")
        || notFound(body, serialization).filter(status -> !namesAnObject(status)).isPresent();
  }

  /** Whether an object or its namespace is missing, which the server says by naming it. */
  public static boolean meansNoSuchObject(String body, KubernetesSerialization serialization) {
    return notFound(body, serialization).filter(NotFoundBodies::namesAnObject).isPresent();
  }

  private static boolean namesAnObject(Status status) {
    return status.getDetails() != null && !isNullOrEmpty(status.getDetails().getName());
  }

  private static Optional<Status> notFound(String body, KubernetesSerialization serialization) {
    if (!body.startsWith("{") || !body.contains("\"NotFound\"")) {
      return Optional.empty();
    }
    try {
      return Optional.of(serialization.unmarshal(body, Status.class))
          .filter(status -> Objects.equals(status.getCode(), 404));
    } catch (RuntimeException notAStatus) {
      return Optional.empty();
    }
  }
}
