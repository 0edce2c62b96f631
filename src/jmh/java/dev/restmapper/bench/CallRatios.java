package dev.restmapper.bench;

import static dev.restmapper.bench.Pairs.timed;

import java.io.IOException;
import java.util.List;

/** Warm calls at 3,000 CRDs, each against its floor. */
final class CallRatios {
  private static final int CALLS = 300_000;

  /** Written and never read, so that the JIT cannot drop a call. */
  static int kept;

  private CallRatios() {}

  private static void keep(Object result) {
    kept += result == null ? 0 : 1;
  }

  static List<String> measure() throws Exception {
    LookupBenchmark large = lookups(3000);
    LookupBenchmark empty = lookups(0);
    ClientBenchmark clients = new ClientBenchmark();
    clients.crds = 3000;
    clients.load();
    List<String> rows =
        List.of(
            compare(
                "A hit, against a `ConcurrentHashMap.get`",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.mappingForGvk());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.concurrentHashMapGet());
                      }
                    })),
            compare(
                "A hit by strings, against the same",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.mappingForStrings());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.concurrentHashMapGet());
                      }
                    })),
            compare(
                "A refused `find` miss, against a hit",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.findThrottled());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.find());
                      }
                    })),
            compare(
                "`mappingFor(GroupKind)`, against 0 CRDs",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.mappingForGroupKind());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(empty.mappingForGroupKind());
                      }
                    })),
            compare(
                "`kindFor` with a group prefix, against 0 CRDs",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.kindForPrefix());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(empty.kindForPrefix());
                      }
                    })),
            compare(
                "`resolve`, against 0 CRDs",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(large.resolve());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(empty.resolve());
                      }
                    })),
            compare(
                "Wrapped `genericKubernetesResources`, against stock",
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(clients.genericWrapped());
                      }
                    }),
                timed(
                    CALLS,
                    n -> {
                      for (int i = 0; i < n; i++) {
                        keep(clients.genericStock());
                      }
                    })));
    large.close();
    empty.close();
    clients.close();
    return rows;
  }

  private static String compare(String what, Pairs.Sample subject, Pairs.Sample floor)
      throws Exception {
    return Pairs.compare(what, 30, 41, subject, floor);
  }

  private static LookupBenchmark lookups(int crds) throws IOException {
    LookupBenchmark lookups = new LookupBenchmark();
    lookups.crds = crds;
    lookups.load();
    return lookups;
  }
}
