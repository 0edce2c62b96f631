package dev.restmapper.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.RestMapping;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The real kubectl, with every right on a test's server. */
public final class Kubectl {
  /** How a run ended, and all that it printed. */
  public record Result(int status, String output) {
    public String success() {
      assertThat(status).as(output).isZero();
      return output;
    }
  }

  private final List<String> command;

  public Kubectl(KubeApiServer server) {
    try {
      command =
          List.of(
              KubeApiServer.binary("kubectl").toString(),
              "--kubeconfig=" + server.kubeconfig("admin"),
              "--cache-dir=" + server.file("kubectl-cache"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Result run(String... args) {
    return pipe(new byte[0], args);
  }

  /** Runs it with a small input, which {@code -f-} reads. */
  public Result pipe(byte[] input, String... args) {
    List<String> all = new ArrayList<>(command);
    all.addAll(List.of(args));
    try {
      ProcessBuilder builder = new ProcessBuilder(all).redirectErrorStream(true);
      builder.environment().put("KUBECTL_APPLYSET", "true");
      Process kubectl = builder.start();
      try (OutputStream in = kubectl.getOutputStream()) {
        in.write(input);
      }
      String output = new String(kubectl.getInputStream().readAllBytes(), UTF_8);
      return new Result(kubectl.onExit().join().exitValue(), output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows of {@code kubectl api-resources}, with one space between their cells. */
  public List<String> apiResources() {
    return run("api-resources", "--no-headers")
        .success()
        .lines()
        .map(row -> row.replaceAll(" +", " "))
        .toList();
  }

  /** A mapping as {@link #apiResources} shows it. */
  public static String row(RestMapping m) {
    return String.join(
            " ",
            m.gvr().resource(),
            String.join(",", m.shortNames()),
            m.gvk().apiVersion(),
            String.valueOf(m.isNamespaced()),
            m.gvk().kind())
        .replace("  ", " ");
  }
}
