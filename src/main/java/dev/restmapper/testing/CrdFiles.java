package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Installs the CRDs in the files that {@link DiscoveryMock#crds} names. */
final class CrdFiles {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  private CrdFiles() {}

  static void install(String file, Class<?> testClass, DiscoveryMockServer server) {
    try (InputStream in = testClass.getResourceAsStream(file)) {
      checkArgument(
          in != null,
          "it is not on the class path%s",
          file.startsWith("/")
              ? ""
              : " in the test's package; begin with a slash to look at the root");
      List<?> documents = flatten(YAML.unmarshal(in)).toList();
      checkArgument(!documents.isEmpty(), "it holds no CRD");
      for (Object document : documents) {
        checkArgument(
            document instanceof CustomResourceDefinition,
            "it holds %s, and not only CRDs of apiextensions.k8s.io/v1",
            document instanceof HasMetadata other
                ? "a " + other.getKind() + " of " + other.getApiVersion()
                : "something with no kind");
        server.install(YAML.asJson(document));
      }
    } catch (IOException | RuntimeException e) {
      throw new ExtensionConfigurationException(
          "@DiscoveryMock cannot install " + file + ": " + Throwables.getRootCause(e).getMessage(),
          e);
    }
  }

  private static Stream<?> flatten(@Nullable Object parsed) {
    if (parsed instanceof List<?> documents) {
      return documents.stream().flatMap(CrdFiles::flatten);
    }
    return parsed instanceof KubernetesResourceList<?> list
        ? flatten(list.getItems())
        : Stream.ofNullable(parsed);
  }
}
