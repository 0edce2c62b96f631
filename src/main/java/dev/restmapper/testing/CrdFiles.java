package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.manifest.ManifestItems;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Installs the CRDs in the files and folders that {@link DiscoveryMock#crds} names. */
final class CrdFiles {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();
  private static final String ON_DISK = "file:";

  /** Hidden files are an editor's or a system's, and a kustomization need not say its kind. */
  private static final Pattern MANIFEST =
      Pattern.compile("(?i)(?!\\.|kustomiz).*\\.(ya?ml|json)", Pattern.DOTALL);

  private CrdFiles() {}

  static void install(String name, Class<?> testClass, DiscoveryMockServer server) {
    try {
      create(
          name.startsWith(ON_DISK)
              ? onDisk(Path.of(name.substring(ON_DISK.length())).toAbsolutePath())
              : onClassPath(name, testClass),
          server);
    } catch (IOException | URISyntaxException | RuntimeException e) {
      throw new ExtensionConfigurationException(
          "@DiscoveryMock cannot install " + name + ": " + e.getMessage(), e);
    }
  }

  private static List<HasMetadata> onClassPath(String name, Class<?> testClass)
      throws IOException, URISyntaxException {
    checkArgument(!name.startsWith("classpath:"), "write a slash in place of \"classpath:\"");
    URL url = testClass.getResource(name);
    checkArgument(
        url != null,
        "it is not on the class path%s",
        name.startsWith("/")
            ? ""
            : " in the test's package; begin with a slash to look at the root");
    return url.getProtocol().equals("file")
        ? onDisk(Path.of(url.toURI()))
        : ManifestItems.parse(url.openStream(), JSON).get();
  }

  /** A folder often has other manifests beside its CRDs, and those are passed over. */
  private static List<HasMetadata> onDisk(Path path) throws IOException {
    checkArgument(Files.exists(path), "there is no %s", path);
    if (!Files.isDirectory(path)) {
      return ManifestItems.parse(Files.newInputStream(path), JSON).get();
    }
    try (Stream<Path> files = Files.list(path)) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> MANIFEST.matcher(path.relativize(file).toString()).matches())
          .sorted()
          .flatMap(CrdFiles::inFolder)
          .filter(document -> "CustomResourceDefinition".equals(document.getKind()))
          .toList();
    }
  }

  private static void create(List<HasMetadata> documents, DiscoveryMockServer server) {
    checkArgument(!documents.isEmpty(), "it holds no CRD");
    for (HasMetadata document : documents) {
      checkArgument(
          document instanceof CustomResourceDefinition,
          "it holds a %s of %s, and not only CRDs of apiextensions.k8s.io/v1",
          document.getKind(),
          document.getApiVersion());
      server.install(FileContent.of(document).orElseThrow().restoreIn(JSON.asJson(document)));
    }
  }

  private static Stream<HasMetadata> inFolder(Path file) {
    try {
      return onDisk(file).stream();
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException(file.getFileName() + ": " + e.getMessage(), e);
    }
  }
}
