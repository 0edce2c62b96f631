package dev.restmapper.internal.wire;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import com.google.common.io.ByteSource;
import com.google.common.io.Resources;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What each release of Kubernetes serves by default, as scripts/record-release recorded it. */
public final class Releases {
  private static final Pattern VERSION = Pattern.compile("v?(\\d+\\.\\d+)(\\.\\d+)?([-+].*)?");
  private static final ImmutableList<String> RECORDED = index();
  private static final Map<String, DiscoverySnapshot> loaded = new ConcurrentHashMap<>();

  private Releases() {}

  /** The minor versions, such as {@code 1.34}, oldest first. */
  public static List<String> recorded() {
    return RECORDED;
  }

  public static DiscoverySnapshot snapshot(String version) {
    String minor = minorOf(version);
    checkArgument(
        RECORDED.contains(minor),
        "Kubernetes \"%s\" is not recorded. These versions are: %s",
        Text.oneLine(version),
        String.join(", ", RECORDED));
    return loaded.computeIfAbsent(minor, Releases::load);
  }

  /** Whether the oldest and the newest release both serve a kind, so that any cluster has it. */
  public static boolean allServe(GroupVersionKind kind) {
    return snapshot(RECORDED.get(0)).find(kind).isPresent() && newest().find(kind).isPresent();
  }

  public static DiscoverySnapshot newest() {
    return snapshot(RECORDED.get(RECORDED.size() - 1));
  }

  /** Returns {@code ""} for text that is no version. */
  public static String minorOf(String version) {
    Matcher parts = VERSION.matcher(version.strip());
    return parts.matches() ? parts.group(1) : "";
  }

  private static ImmutableList<String> index() {
    try {
      return resource("index.txt").asCharSource(UTF_8).readLines().stream()
          .map(Releases::minorOf)
          .collect(ImmutableList.toImmutableList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DiscoverySnapshot load(String minor) {
    try (InputStream in = resource(minor + ".json").openStream()) {
      return SnapshotReader.read(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ByteSource resource(String name) {
    return Resources.asByteSource(Resources.getResource(Releases.class, "releases/" + name));
  }
}
