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
  static final String SHOP = "src/examples/resources/shop.yaml";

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

  @Test
  void anApplyShowsItsProgressAndThenTheTable() throws InterruptedException {
    Run run = run("--apply", SHOP);
    assertThat(run.out())
        .containsSubsequence(
            "mock API server",
            "CREATED Namespace shop-front",
            "CREATED Widget.example.com shop-front/blue",
            "ACTION ",
            "blue",
            "shop-back");
    assertThat(run.status()).isZero();
    assertThat(run("--apply", SHOP, "--plan").out()).contains("Planning", "Not checked");
  }

  @Test
  void anApplyThatFailsSaysSoInItsStatus() throws InterruptedException {
    Run failed = run("--apply", SHOP, "src/examples/resources/old-app.yaml");
    assertThat(failed.out()).contains("FAILED", "CREATED", "ACTION ");
    assertThat(failed.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "none.yaml, Cannot read none.yaml",
    "--pan, Unknown option --pan",
    "--set, needs a name"
  })
  void aBadArgumentAppliesNothing(String argument, String error) throws InterruptedException {
    Run run = run("--apply", SHOP, argument);
    assertThat(run.out()).doesNotContain("CREATED");
    assertThat(run.err()).contains(error);
    assertThat(run.status()).isEqualTo(2);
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
