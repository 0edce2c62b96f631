package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Throwables;
import dev.restmapper.internal.manifest.FileContent;
import dev.restmapper.internal.manifest.ManifestItems;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Installs the CRDs in the files that {@link DiscoveryMock#crds} names. */
final class CrdFiles {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private CrdFiles() {}

  static void install(String file, Class<?> testClass, DiscoveryMockServer server) {
    try (InputStream in = testClass.getResourceAsStream(file)) {
      checkArgument(
          in != null,
          "it is not on the class path%s",
          file.startsWith("/")
              ? ""
              : " in the test's package; begin with a slash to look at the root");
      List<HasMetadata> documents = ManifestItems.parse(in, JSON).get();
      checkArgument(!documents.isEmpty(), "it holds no CRD");
      for (HasMetadata document : documents) {
        checkArgument(
            document instanceof CustomResourceDefinition,
            "it holds a %s of %s, and not only CRDs of apiextensions.k8s.io/v1",
            document.getKind(),
            document.getApiVersion());
        server.install(FileContent.of(document).orElseThrow().restoreIn(JSON.asJson(document)));
      }
    } catch (IOException | RuntimeException e) {
      throw new ExtensionConfigurationException(
          "@DiscoveryMock cannot install " + file + ": " + Throwables.getRootCause(e).getMessage(),
          e);
    }
  }
}
