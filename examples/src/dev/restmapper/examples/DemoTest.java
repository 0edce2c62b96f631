package dev.restmapper.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
  record Run(int status, String out, String err) {}

  static Run run(String... args) throws InterruptedException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Demo.run(
            List.of(args), new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  @Test
  void theTourShowsAMissAHitTheLimitAndARemoval() throws InterruptedException {
    assertThat(run().out())
        .containsSubsequence(
            "No kind matches",
            "Widget -> widgets",
            "1,000 misses cost",
            "removed [example.com/v1 Widget");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "token: [s3cret", "current-context: gone"})
  void aKubeconfigWithNoClusterIsRefused(String content, @TempDir Path folder) throws Exception {
    Run run = run("--kubeconfig", Files.writeString(folder.resolve("config"), content).toString());
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("as a kubeconfig").doesNotContain("s3cret");
  }
}
