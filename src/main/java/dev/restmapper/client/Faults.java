package dev.restmapper.client;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;

/** Collects what is wrong with a manifest, so that one error can name it all. */
final class Faults {
  private static final int MOST_LISTED = 10;
  private static final int LONGEST_TEXT = 600;

  private final List<String> listed = new ArrayList<>();
  private int unlisted;

  /** Keeps text that came from a file or a server on one line of bounded length. */
  static String oneLine(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(text, LONGEST_TEXT, "..."), '?');
  }

  void add(String fault) {
    if (listed.size() < MOST_LISTED) {
      listed.add(oneLine(fault));
    } else {
      unlisted++;
    }
  }

  void throwIfAny() {
    if (!listed.isEmpty()) {
      throw new KubernetesClientException(
          "Cannot use the manifest: "
              + String.join("; ", listed)
              + (unlisted == 0 ? "" : "; and " + unlisted + " more"));
    }
  }
}
