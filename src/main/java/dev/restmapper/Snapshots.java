package dev.restmapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.restmapper.internal.wire.Releases;
import dev.restmapper.internal.wire.SnapshotReader;
import dev.restmapper.internal.wire.SnapshotWriter;
import dev.restmapper.mapping.DiscoverySnapshot;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/**
 * Snapshots that need no cluster: those of Kubernetes releases, and saved ones.
 *
 * <pre>{@code
 * RestMapper planned = Snapshots.builtIn("1.34").plus(DiscoverySnapshot.fromCrds(crds));
 * }</pre>
 */
public final class Snapshots {
  private Snapshots() {}

  /**
   * Returns what a release of Kubernetes serves with its default settings, as it was recorded from
   * a real server.
   *
   * @param kubernetesVersion such as {@code 1.34} or {@code v1.34.3}; only the first two numbers
   *     count
   * @return the snapshot
   * @throws IllegalArgumentException if that version is not recorded; it lists those that are
   */
  public static DiscoverySnapshot builtIn(String kubernetesVersion) {
    return Releases.snapshot(requireNonNull(kubernetesVersion, "kubernetesVersion"));
  }

  /**
   * Saves a snapshot as one {@code APIGroupDiscoveryList} (v2) in UTF-8, with the core group first.
   * This and every later release {@linkplain #read read} it back as an equal snapshot.
   *
   * @param snapshot the snapshot
   * @param out the stream, which is flushed and left open
   * @throws IllegalArgumentException if {@link #read} would refuse the result, as for a snapshot
   *     past its limits; nothing is then written
   * @throws UncheckedIOException if the stream fails
   */
  public static void write(DiscoverySnapshot snapshot, OutputStream out) {
    byte[] document = SnapshotWriter.write(snapshot).getBytes(UTF_8);
    // The time to learn that a file cannot be opened is now, and not when it is needed.
    read(new ByteArrayInputStream(document));
    try {
      out.write(document);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write the snapshot: " + e.getMessage(), e);
    }
  }

  /**
   * Reads what {@link #write} saved, or a server's own aggregated {@code /api} or {@code /apis}.
   *
   * @param in the stream, which is left open
   * @return the snapshot; a group version that is marked {@code Stale} is unavailable in it
   * @throws IllegalArgumentException if the content is damaged, is a legacy discovery document or
   *     is over 32 MiB; the message names the cause
   * @throws UncheckedIOException if the stream fails
   */
  public static DiscoverySnapshot read(InputStream in) {
    try {
      return SnapshotReader.read(in);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the snapshot: " + e.getMessage(), e);
    }
  }
}
