package dev.restmapper.internal.manifest;

import dev.restmapper.internal.text.Text;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;

/** Collects what is wrong with a manifest, so that one error can name it all. */
public final class Faults {
  private static final int MAX_LISTED = 10;

  private final List<String> listed = new ArrayList<>();
  private int unlisted;

  public void add(String fault) {
    if (listed.size() < MAX_LISTED) {
      listed.add(Text.oneLine(fault));
    } else {
      unlisted++;
    }
  }

  public void throwIfAny() {
    if (!listed.isEmpty()) {
      throw new KubernetesClientException(
          "Cannot use the manifest: "
              + String.join("; ", listed)
              + (unlisted == 0 ? "" : "; and " + unlisted + " more"));
    }
  }
}
