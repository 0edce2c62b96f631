package dev.restmapper.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          no current-context | ''
          YAML is broken at line 1 | token: [s3cret
          not those of a kubeconfig | clusters: s3cret
          not among its contexts | current-context: gone
          no cluster with a server | '{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "b"}}]}'
          no cluster with a server | '{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "b"}}], "clusters": [{"name": "b", "cluster": {"server": ""}}]}'
          """)
  void aBadKubeconfigIsRefusedWithItsCause(String cause, String content, @TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("config"), content);
    assertThatIOException()
        .isThrownBy(() -> Kubeconfig.load(file))
        .withMessageContaining(cause)
        .withMessageNotContaining("s3cret");
  }

  @Test
  void aMissingKubeconfigEndsTheDemo(@TempDir Path folder) throws InterruptedException {
    Run run = run("--kubeconfig", folder.resolve("none").toString());
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("as a kubeconfig: it is not a readable file");
  }
}
