package dev.restmapper.testing;

import io.fabric8.kubernetes.api.model.ConfigBuilder;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * The system properties that lead every client which configures itself to the mock. They outrank
 * the environment. A kubeconfig of the mock's own keeps the developer's credentials out, and has
 * the context by which a mapper knows the mock.
 */
final class ClientProperties {
  private final Map<String, String> values = new HashMap<>();
  private final Properties replaced = new Properties();
  private final Path kubeconfig;

  /** Sets them. */
  ClientProperties(Config mock, boolean watchCrds) {
    kubeconfig = writeKubeconfig(mock);
    values.put("kubeconfig", kubeconfig.toString());
    values.put("kubernetes.auth.tryKubeConfig", "true");
    values.put("kubernetes.disable.autoConfig", "false");
    values.put("kubernetes.master", mock.getMasterUrl());
    values.put("kubernetes.namespace", mock.getNamespace());
    values.put("no.proxy", URI.create(mock.getMasterUrl()).getHost());
    values.put("http2.disable", "true");
    // Spring Cloud imports configuration with a client that is made before any bean.
    values.put("spring.cloud.kubernetes.client.master-url", mock.getMasterUrl());
    if (watchCrds) {
      values.put("restmapper.watch-crds", "true");
      values.put("quarkus.restmapper.watch-crds", "true");
    }
    values.forEach(
        (name, value) -> {
          String old = System.setProperty(name, value);
          if (old != null) {
            replaced.put(name, old);
          }
        });
  }

  private static Path writeKubeconfig(Config mock) {
    NamedContext context = mock.getCurrentContext();
    var content =
        new ConfigBuilder()
            .withCurrentContext(context.getName())
            .withContexts(context)
            .addNewCluster()
            .withName(context.getContext().getCluster())
            .withNewCluster()
            .withServer(mock.getMasterUrl())
            .endCluster()
            .endCluster()
            .build();
    try {
      return Files.writeString(
          Files.createTempFile("discovery-mock", ".kubeconfig"),
          new KubernetesSerialization().asJson(content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, String> values() {
    return Map.copyOf(values);
  }

  void restore() {
    values.keySet().forEach(System::clearProperty);
    System.getProperties().putAll(replaced);
    try {
      Files.deleteIfExists(kubeconfig);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
