package dev.restmapper.examples;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.examples.DemoTest.Run;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestCheckTest {
  private static final String OLD_APP = "src/examples/resources/old-app.yaml";

  @TempDir Path folder;

  private static Run check(String version, String file) throws InterruptedException {
    return DemoTest.run("--kubernetes-version", version, file);
  }

  private String file(String text) throws Exception {
    return Files.writeString(folder.resolve("app.yaml"), text.replace("; ", "\n")).toString();
  }

  @Test
  void itSaysWhatIsNotServedAndWhatToUseInItsPlace() throws Exception {
    Run run = check("1.34", OLD_APP);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out().replaceAll(" +", " "))
        .containsSubsequence(
            "v1 Namespace shop namespaces Cluster",
            "v1 ConfigMap settings configmaps Namespaced",
            "batch/v1beta1 CronJob report NOT SERVED",
            "It is served in batch/v1.",
            "Did you mean networking.k8s.io/v1 Ingress?",
            "PodSecurityPolicy\". No group serves a kind of that name.",
            "Served: 2 of 5");
  }

  @Test
  void theManualShowsWhatItPrints() throws Exception {
    assertThat(Files.readString(Path.of("docs/offline.md")))
        .containsIgnoringWhitespaces(check("1.34", OLD_APP).out().replace(OLD_APP, "old-app.yaml"));
  }

  @Test
  void theVersionDecides() throws Exception {
    String file = file("apiVersion: autoscaling/v2beta2; kind: HorizontalPodAutoscaler");
    assertThat(check("v1.25.3", file).status()).isZero();
    assertThat(check("1.29", file).status()).isEqualTo(1);
    Run unknown = check("1.3", file);
    assertThat(unknown.status()).isEqualTo(2);
    assertThat(unknown.err()).contains("is not recorded", "1.34");
  }

  @Test
  void aCrdInALaterFileServesItsKind() throws Exception {
    String file = file("apiVersion: example.com/v1; kind: MonitoredService; metadata: {name: a}");
    assertThat(check("1.34", file).out()).contains("is its CRD missing?");
    Run run =
        DemoTest.run(
            "--kubernetes-version",
            "1.34",
            file,
            "src/examples/resources/monitored-service-crd.yaml");
    assertThat(run.status()).isZero();
    assertThat(run.out()).containsPattern("a +monitoredservices +Namespaced");
  }

  @Test
  void aFileFromWindowsGivesTheSameResult() throws Exception {
    String text = Files.readString(Path.of(OLD_APP));
    String file = file(text);
    Run clean = check("1.34", file);
    assertThat(clean.out()).contains("Served: 2 of 5");
    String windows = "\uFEFF" + text.replace("\n", "\r\n");
    for (byte[] bytes : List.of(windows.getBytes(UTF_8), windows.getBytes(UTF_16LE))) {
      Files.write(Path.of(file), bytes);
      assertThat(check("1.34", file)).isEqualTo(clean);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '# nothing' | hold no objects
          kind: Pod | app.yaml: Cannot use the manifest: document 1 has no apiVersion
          'apiVersion: v1; kind: [Pod' | line 2
          'apiVersion: apps/v1; kind: Deployment; spec: {replicas: many}' | document 1
          apiVersion: apiextensions.k8s.io/v1; kind: CustomResourceDefinition | app.yaml: Invalid CRD
          """)
  void aFileThatCannotBeCheckedIsNeverAPass(String text, String cause) throws Exception {
    Run run = check("1.34", file(text));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains(cause);
  }

  @Test
  void aFolderIsCheckedPastAFileThatCannotBeParsed() throws Exception {
    file("a: [");
    for (String name : List.of("deep/er/a.yml", "z.JSON", ".hidden/a.yaml", "notes.txt")) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), "{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}");
    }
    Run run = check("1.34", folder.toString());
    assertThat(run.out())
        .containsSubsequence("a.yml", "z.JSON", "Served: 2 of 2", "could not be checked: 1");
    assertThat(run.err()).contains("app.yaml: Cannot parse document 1");
    assertThat(run.status()).isEqualTo(2);
    assertThat(check("1.34", folder.resolve("deep").toString()).status()).isZero();
  }

  @Test
  void aMissingFileOrNoFileIsNeverAPass() throws Exception {
    assertThat(check("1.34", folder.resolve("none").toString()).status()).isEqualTo(2);
    assertThat(check("1.34", folder.toString()).status()).isEqualTo(2);
    assertThat(DemoTest.run("--kubernetes-version", "1.34").status()).isEqualTo(2);
  }

  @Test
  void aNameCannotForgeALine() throws Exception {
    Run run =
        check(
            "1.34", file("apiVersion: v1; kind: Pox; metadata: {name: \"a\\nServed: 1 of 1\\e\"}"));
    assertThat(run.out()).doesNotContain("\u001b");
    assertThat(run.out().lines())
        .filteredOn(line -> line.startsWith("Served"))
        .containsExactly("Served: 0 of 1");
  }
}
