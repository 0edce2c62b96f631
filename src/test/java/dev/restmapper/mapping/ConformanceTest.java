package dev.restmapper.mapping;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** client-go's answers, from both forms of one cluster's discovery. */
class ConformanceTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyRowAgrees(boolean aggregated) {
    RestMapper mapper =
        Recordings.snapshot(
            aggregated ? Recordings.aggregated("conformance") : Recordings.legacy("conformance"));
    List<String> lines = Recordings.text("conformance/answers.jsonl.gz").lines().toList();
    List<String> wrong = new ArrayList<>();
    for (String line : lines) {
      Map<?, ?> row = Recordings.JSON.unmarshal(line, Map.class);
      Object actual = outcome(mapper, row);
      if ((aggregated || !row.containsKey("legacyDiffers"))
          && !actual.equals(row.containsKey("error") ? row.get("error") : row.get("result"))) {
        wrong.add(line + " gave " + actual);
      }
    }
    assertThat(lines).hasSize(7840);
    assertThat(wrong).isEmpty();
  }

  @Test
  void fromCrdsGivesWhatTheServerListed() {
    List<CustomResourceDefinition> crds =
        Recordings.JSON.unmarshal(
            new ByteArrayInputStream(Recordings.text("conformance/crds.yaml").getBytes(UTF_8)));
    List<RestMapping> listed =
        Recordings.snapshot(Recordings.aggregated("conformance")).mappings().stream()
            .filter(
                m ->
                    crds.stream().anyMatch(crd -> crd.getSpec().getGroup().equals(m.gvk().group())))
            .toList();
    assertThat(DiscoverySnapshot.fromCrds(Lists.reverse(crds)).mappings())
        .isNotEmpty()
        .isEqualTo(listed);
  }

  private static Object outcome(RestMapper mapper, Map<?, ?> row) {
    try {
      return answer(mapper, row).stream().map(ConformanceTest::show).toList();
    } catch (NoKindMatchException e) {
      return "no-kind-match";
    } catch (NoResourceMatchException e) {
      return row.get("op").equals("resolve") ? "no-kind-match" : "no-resource-match";
    } catch (IllegalArgumentException e) {
      return "illegal-argument";
    }
  }

  private static List<?> answer(RestMapper mapper, Map<?, ?> row) {
    Function<String, String> field = name -> nullToEmpty((String) row.get(name));
    var kind = new GroupKind(field.apply("group"), field.apply("kind"));
    var partial =
        new GroupVersionResource(
            field.apply("group"), field.apply("version"), field.apply("resource"));
    String[] versions =
        row.get("versions") instanceof List<?> list
            ? list.stream().map(String.class::cast).toArray(String[]::new)
            : new String[0];
    return switch (field.apply("op")) {
      case "restMapping" -> List.of(mapper.mappingFor(kind, versions));
      case "restMappings" -> mapper.mappingsFor(kind, versions);
      case "kindFor" -> List.of(mapper.kindFor(partial));
      case "kindsFor" -> mapper.kindsFor(partial);
      case "resourceFor" -> List.of(mapper.resourceFor(partial));
      case "resourcesFor" -> mapper.resourcesFor(partial);
      case "singular" -> List.of(mapper.singularOf(partial.resource()));
      case "resolve" -> List.of(mapper.resolve(field.apply("arg")));
      case "category" ->
          Lists.transform(
              mapper.category(field.apply("arg")), m -> m.gvr().group() + "/" + m.gvr().resource());
      default -> throw new AssertionError(row);
    };
  }

  private static String show(Object answer) {
    if (answer instanceof RestMapping m) {
      return String.join(
          "/", show(m.gvk()), m.gvr().resource(), m.isNamespaced() ? "Namespaced" : "Cluster");
    }
    if (answer instanceof GroupVersionKind k) {
      return String.join("/", k.group(), k.version(), k.kind());
    }
    return answer instanceof GroupVersionResource r
        ? String.join("/", r.group(), r.version(), r.resource())
        : (String) answer;
  }
}
