package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Objects;

/** Tells the two meanings of a 404 apart. */
public final class NotFoundBodies {
  private NotFoundBodies() {}

  /**
   * Whether the URL is not served. A 404 about an object or a namespace is a Status that names it.
   */
  public static boolean meansNotServed(String body, KubernetesSerialization serialization) {
    if (body.strip().equals("404 page not found")) {
      return true;
    }
    if (!body.startsWith("{") || !body.contains("\"NotFound\"")) {
      return false;
    }
    try {
      Status status = serialization.unmarshal(body, Status.class);
      return Objects.equals(status.getCode(), 404)
          && (status.getDetails() == null || isNullOrEmpty(status.getDetails().getName()));
    } catch (RuntimeException notAStatus) {
      return false;
    }
  }
}
