package dev.restmapper;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.internal.wire.Releases;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.support.KubeApiServer;
import java.io.OutputStream;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Run by {@code scripts/record-release}: saves what a real server lists for {@code builtIn}. */
public final class ReleaseRecorder {
  private static final Path FOLDER =
      Path.of("src/main/resources/dev/restmapper/internal/wire/releases");

  private ReleaseRecorder() {}

  public static void main(String[] args) throws Exception {
    try (KubeApiServer server = new KubeApiServer()) {
      server.start();
      try (DynamicRestMapper mapper = DynamicRestMapper.create(server.admin())) {
        save(args[0], server.admin().getKubernetesVersion().getGitVersion(), mapper.refresh());
      }
    }
  }

  private static void save(String version, String reported, DiscoverySnapshot snapshot)
      throws Exception {
    String minor = Releases.minorOf(version);
    checkState(minor.equals(Releases.minorOf(reported)), "The server is %s", reported);
    checkState(snapshot.unavailableGroupVersions().isEmpty(), "Incomplete: %s", snapshot);
    try (OutputStream out = Files.newOutputStream(FOLDER.resolve(minor + ".json"))) {
      Snapshots.write(snapshot, out);
    }
    Path index = FOLDER.resolve("index.txt");
    Stream<String> others =
        Files.readAllLines(index).stream().filter(line -> !Releases.minorOf(line).equals(minor));
    Files.write(
        index,
        Stream.concat(others, Stream.of(version))
            .sorted(Comparator.comparing(Version::parse))
            .toList());
    System.out.println("Recorded " + snapshot.mappings().size() + " mappings of " + reported);
  }
}
