package dev.restmapper.apps;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Clients;
import dev.restmapper.support.Waits;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** An application's jar, in a process of its own. */
final class App implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Clients.freePort();
  private final Path log;
  private final Process process;

  /** Each property is a name, "=" and a value. */
  App(Path jar, Path log, List<String> properties) throws IOException {
    this.log = log;
    List<String> command = java();
    command.add("-Xmx256m");
    command.addAll(List.of("-Dquarkus.http.port=" + port, "-Dserver.port=" + port));
    properties.forEach(property -> command.add("-D" + property));
    command.addAll(List.of("-jar", jar.toString()));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    // A client that ignores its configuration gets nowhere.
    builder.environment().put("KUBERNETES_MASTER", "http://127.0.0.1:1");
    builder.environment().put("KUBERNETES_NAMESPACE", "wrong");
    builder.environment().put("KUBERNETES_AUTH_TRYKUBECONFIG", "false");
    builder.environment().put("KUBERNETES_AUTH_TRYSERVICEACCOUNT", "false");
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** The start of a command that runs a JVM. */
  static List<String> java() {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    return new ArrayList<>(List.of(java.toString(), "-XX:TieredStopAtLevel=1"));
  }

  void awaitStart() {
    Waits.until(
        () -> {
          assertThat(process.isAlive()).as("It has ended: %s", output()).isTrue();
          return output().matches("(?s).*(Started Application in|Installed features).*");
        });
  }

  /** The body, whatever the status. */
  String get(String path) throws IOException, InterruptedException {
    URI uri = URI.create("http://127.0.0.1:" + port + path);
    HttpRequest request = HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(60)).build();
    return http.send(request, BodyHandlers.ofString()).body();
  }

  /** Sends SIGTERM, and returns what the application writes from then on. */
  String stop() throws IOException, InterruptedException {
    int before = output().length();
    process.toHandle().destroy();
    assertThat(process.waitFor(60, SECONDS)).as("It has ended").isTrue();
    return output().substring(before);
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
