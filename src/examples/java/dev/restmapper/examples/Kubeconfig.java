package dev.restmapper.examples;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a kubeconfig strictly: without a server, fabric8 falls back on the in-cluster address. */
final class Kubeconfig {
  private static final Pattern POSITION = Pattern.compile("line \\d+, column \\d+");

  private Kubeconfig() {}

  /**
   * Returns the settings of the current context.
   *
   * @throws IOException with the cause, in words that never quote the file or a credential in it
   */
  static Config load(Path file) throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IOException("it is not a readable file");
    }
    try {
      checkServer(
          Serialization.unmarshal(
              Files.readString(file), io.fabric8.kubernetes.api.model.Config.class));
      return Config.fromKubeconfig(file.toFile());
    } catch (CharacterCodingException e) {
      throw new IOException("it is not UTF-8", e);
    } catch (RuntimeException e) {
      Matcher position = POSITION.matcher(nullToEmpty(e.getMessage()));
      throw new IOException(
          position.find()
              ? "its YAML is broken at " + position.group()
              : "its fields are not those of a kubeconfig",
          e);
    }
  }

  private static void checkServer(io.fabric8.kubernetes.api.model.Config parsed)
      throws IOException {
    if (parsed == null || isNullOrEmpty(parsed.getCurrentContext())) {
      throw new IOException("it has no current-context");
    }
    String cluster =
        parsed.getContexts().stream()
            .filter(named -> parsed.getCurrentContext().equals(named.getName()))
            .map(NamedContext::getContext)
            .filter(Objects::nonNull)
            .map(context -> nullToEmpty(context.getCluster()))
            .findFirst()
            .orElseThrow(() -> new IOException("its current-context is not among its contexts"));
    if (parsed.getClusters().stream()
        .filter(named -> cluster.equals(named.getName()))
        .map(NamedCluster::getCluster)
        .allMatch(found -> found == null || nullToEmpty(found.getServer()).isBlank())) {
      throw new IOException("its current-context names no cluster with a server");
    }
  }
}
