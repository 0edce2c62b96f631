package dev.restmapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Kubectl;
import dev.restmapper.support.Recordings;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code resolve} against real kubectl, on a cluster full of clashing names. */
class KubectlIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final Pattern REQUEST =
      Pattern.compile("https://127\\.0\\.0\\.1:\\d+(/apis?/[^\\s\"?]+/probe)");

  @Test
  void resolveAndPreferredAgreeForEveryListedName() {
    Kubectl kubectl = new Kubectl(server);
    List<CustomResourceDefinition> crds =
        Recordings.JSON.unmarshal(
            new ByteArrayInputStream(Recordings.text("conformance/crds.yaml").getBytes(UTF_8)));
    server.admin().resourceList(crds).create();
    try (var mapper = DynamicRestMapper.create(server.admin())) {
      Waits.until(
          () ->
              mapper.refresh().mappings().containsAll(DiscoverySnapshot.fromCrds(crds).mappings()));
      assertThat(mapper.snapshot().preferred()).map(Kubectl::row).isEqualTo(kubectl.apiResources());
      Set<String> names = new TreeSet<>();
      for (RestMapping m : mapper.snapshot().mappings()) {
        for (String name :
            Iterables.concat(List.of(m.gvr().resource(), m.singular()), m.shortNames())) {
          names.add(name);
          names.add(name + "." + m.gvr().group());
        }
        names.add(m.gvr().resource() + "." + m.gvr().version() + "." + m.gvr().group());
      }
      Map<String, String> differences = new TreeMap<>();
      for (String name : names) {
        RestMapping ours = mapper.resolve(name);
        String path =
            (ours.gvk().group().isEmpty() ? "/api/" : "/apis/")
                + ours.gvk().apiVersion()
                + (ours.isNamespaced() ? "/namespaces/default/" : "/")
                + ours.gvr().resource()
                + "/probe";
        String theirs = kubectlPath(kubectl, name);
        if (!path.equals(theirs)) {
          differences.put(name, path + " but kubectl " + theirs);
        }
      }
      assertThat(names).hasSizeGreaterThan(400);
      // kubectl expands a category before it resolves a name, and "mice" is both.
      assertThat(differences.remove("mice")).contains("keepers");
      // client-go invents a kind "XList" for each X, and lets it overwrite a real kind of that
      // name.
      assertThat(differences.keySet())
          .allMatch(name -> mapper.resolve(name).gvk().kind().endsWith("List"));
    }
  }

  private static String kubectlPath(Kubectl kubectl, String name) {
    Matcher request = REQUEST.matcher(kubectl.run("-v=6", "get", name, "probe").output());
    return request.find() ? request.group(1) : "nothing";
  }
}
