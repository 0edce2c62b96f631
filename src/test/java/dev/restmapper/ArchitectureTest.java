package dev.restmapper;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One instance has the classes, so they leave the small heap with it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
  private final JavaClasses main =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.restmapper");

  /** From the bottom up. */
  private static final ImmutableList<String> ORDER =
      ImmutableList.of(
          ".internal.text",
          ".internal.json",
          ".mapping",
          ".internal.concurrent",
          ".internal.wire",
          ".internal.yaml",
          ".internal.manifest",
          ".internal.kinds",
          ".internal.fabric8",
          ".internal.watch",
          ".internal.discovery",
          ".internal.refresh",
          "",
          ".client",
          ".cache",
          ".apply",
          ".internal.mock.json",
          ".internal.mock.schema",
          ".internal.mock.validation",
          ".internal.mock.rbac",
          ".internal.mock.patch",
          ".internal.mock.apply",
          ".internal.mock",
          ".testing",
          ".josdk",
          ".micrometer");

  private static int level(JavaClass type) {
    int level = ORDER.indexOf(type.getPackageName().substring("dev.restmapper".length()));
    assertThat(level).as("the package of %s", type).isNotNegative();
    return level;
  }

  @Test
  void importsPointDown() {
    assertThat(main).isNotEmpty();
    for (JavaClass type : main) {
      type.getDirectDependenciesFromSelf().stream()
          .filter(use -> use.getTargetClass().getPackageName().startsWith("dev.restmapper"))
          .forEach(
              use ->
                  assertThat(level(use.getTargetClass()))
                      .as(use.getDescription())
                      .isLessThanOrEqualTo(level(type)));
    }
    slices().matching("dev.(**)").should().beFreeOfCycles().check(main);
  }

  @Test
  void onlyTheRootPackageUsesTheReloaderOrTheReader() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.restmapper", "..internal.refresh", "..internal.discovery")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.refresh", "..internal.discovery")
        .check(main);
  }

  @Test
  void mappingIsPure() {
    noClasses()
        .that()
        .resideInAPackage("..mapping")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(net|nio\\.file|util\\.concurrent)\\..*|java\\.lang\\.(Thread|System)|java\\.time\\.(Clock|Instant)|org\\.slf4j\\..*")
        .check(main);
  }

  @ParameterizedTest
  @CsvSource({
    "..client, io.fabric8.kubernetes.client.dsl.internal..",
    "..testing, io.fabric8.kubernetes.client.server..",
    "..testing, io.fabric8.mockwebserver..",
    "..testing, io.vertx..",
    "..testing, org.junit..",
    "..testing, org.springframework..",
    "..testing, io.quarkus..",
    "..josdk, io.javaoperatorsdk..",
    "..micrometer, io.micrometer.."
  })
  void onlyOnePackageUses(String user, String library) {
    noClasses()
        .that()
        .resideOutsideOfPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(main);
  }

  @Test
  void onlyTheDropInAndOneWorkaroundUseTheClientsImplementation() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..client")
        .and()
        .doNotHaveSimpleName("StreamConnections")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8.kubernetes.client.impl..")
        .check(main);
  }

  @Test
  void touchesNoJacksonClassButAnnotations() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "com.fasterxml.jackson.core..", "com.fasterxml.jackson.databind..", "tools.jackson..")
        .check(main);
  }

  @Test
  void publicSignaturesShowNoGuavaOrInternalType() {
    List<JavaClass> shown =
        main.stream()
            .filter(
                type ->
                    type.getModifiers().contains(JavaModifier.PUBLIC)
                        && !type.getPackageName().contains("internal"))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream())
            .toList();
    assertThat(shown)
        .isNotEmpty()
        .noneMatch(
            type -> type.getName().matches("com\\.google\\..*|dev\\.restmapper\\.internal\\..*"));
  }
}
