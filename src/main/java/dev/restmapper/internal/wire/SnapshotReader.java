package dev.restmapper.internal.wire;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static dev.restmapper.internal.wire.WireParser.present;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Reads a saved snapshot, or a server's own aggregated document.
 *
 * <p>A live read skips what it cannot use, because the next read may be better. A file never gets
 * better, and a resource that is dropped would look absent for good, so damage is an error here.
 */
public final class SnapshotReader {
  private static final String SOURCE = "the file";
  private static final ImmutableSet<String> LEGACY_KINDS =
      ImmutableSet.of("APIVersions", "APIGroupList", "APIGroup", "APIResourceList");
  private static final ImmutableSet<String> API_VERSIONS =
      ImmutableSet.of("", "apidiscovery.k8s.io/v2", "apidiscovery.k8s.io/v2beta1");
  private static final ImmutableSet<String> FRESHNESS = ImmutableSet.of("", "Current", "Stale");

  private final WireParser parser = new WireParser(SOURCE);
  private final Set<GroupVersion> seen = new HashSet<>();
  private final List<RestMapping> mappings = new ArrayList<>();
  private final Set<String> unavailable = new LinkedHashSet<>();
  private final Map<Integer, RestMapping> byPosition = new TreeMap<>();

  private SnapshotReader() {}

  /**
   * Reads a stream to its end, or to just past the size limit.
   *
   * @throws IllegalArgumentException with the cause, if the content cannot be used
   */
  public static DiscoverySnapshot read(InputStream in) throws IOException {
    try {
      return new SnapshotReader().snapshot(parse(in));
    } catch (ReadFailure e) {
      throw new IllegalArgumentException(
          "Not a usable discovery snapshot: " + Text.oneLine(nullToEmpty(e.getMessage())), e);
    }
  }

  private static Wire.Root parse(InputStream in) throws IOException {
    FileParts parts = FileParts.of(in);
    check(parts.hasNext(), "the file is empty");
    try {
      Wire.Root root = JsonBodies.parse(SOURCE, parts.next().text(), Wire.Root.class);
      check(
          !parts.hasNext(),
          "more text follows its JSON document. Read each document by itself, and join them with plus");
      return root;
    } catch (ReadFailure e) {
      throw e;
    } catch (RuntimeException e) {
      throw new ReadFailure(
          "its JSON is damaged or cut short: " + Throwables.getRootCause(e).getMessage(), e);
    }
  }

  private DiscoverySnapshot snapshot(Wire.Root root) {
    String kind = nullToEmpty(root.kind());
    check(
        !LEGACY_KINDS.contains(kind),
        "it is an "
            + kind
            + ", a legacy document that holds only a part of discovery. Save the snapshot of a mapper"
            + " with Snapshots.write, or ask the server for aggregated discovery");
    check(
        kind.equals("APIGroupDiscoveryList"),
        "its kind is \"" + kind + "\", and not APIGroupDiscoveryList");
    check(
        API_VERSIONS.contains(nullToEmpty(root.apiVersion())),
        "its apiVersion is " + root.apiVersion() + ", which this release does not know");
    check(root.items() != null, "it has no items");
    present(root.items()).forEach(this::add);
    if (byPosition.isEmpty()) {
      return DiscoverySnapshot.of(mappings, unavailable);
    }
    checkPositions(byPosition.size() == mappings.size());
    return DiscoverySnapshot.of(List.copyOf(byPosition.values()), unavailable);
  }

  private void add(Wire.Group group) {
    Wire.Metadata metadata = group.metadata();
    String name = metadata == null ? "" : nullToEmpty(metadata.name());
    check(group.versions() != null, "the group \"" + name + "\" has no versions");
    int first = mappings.size();
    present(group.versions()).forEach(version -> add(name, version));
    String positions =
        metadata == null || metadata.annotations() == null
            ? null
            : metadata.annotations().get(SnapshotWriter.POSITIONS);
    if (positions != null) {
      int next = first;
      for (String text : Splitter.on(',').omitEmptyStrings().split(positions)) {
        Integer position = Ints.tryParse(text);
        checkPositions(position != null && next < mappings.size());
        byPosition.put(position, mappings.get(next++));
      }
    }
  }

  private void add(String group, Wire.Version version) {
    GroupVersion where = parser.groupVersion(group, version.version());
    if (where == null) {
      throw new ReadFailure(
          "the group \"" + group + "\" has a malformed name, or a missing or malformed version");
    }
    check(seen.add(where), "it lists " + where + " twice");
    check(
        FRESHNESS.contains(nullToEmpty(version.freshness())),
        "the freshness of " + where + " is neither Current nor Stale");
    Set<String> plurals = new HashSet<>();
    for (Wire.Resource resource : present(version.resources())) {
      String plural = nullToEmpty(resource.resource());
      check(!isNullOrEmpty(plural), "a resource of " + where + " has no name");
      check(plurals.add(plural), "it lists " + plural + " twice in " + where);
      // Extension servers do list empty kinds, and parents that exist only for their subresources.
      check(
          resource.responseKind() == null
              ? resource.subresources() != null
              : resource.responseKind().kind() != null,
          "it gives no kind for " + plural + " in " + where);
    }
    Contents contents = parser.resources(where, version);
    if (contents.failure() != null) {
      throw new ReadFailure(contents.failure().getMessage() + " in " + where);
    }
    mappings.addAll(contents.mappings());
    if ("Stale".equals(version.freshness())) {
      unavailable.add(where.toString());
    }
  }

  private static void checkPositions(boolean fit) {
    check(fit, "its " + SnapshotWriter.POSITIONS + " annotations do not fit its resources");
  }

  private static void check(boolean holds, String fault) {
    if (!holds) {
      throw new ReadFailure(fault);
    }
  }
}
