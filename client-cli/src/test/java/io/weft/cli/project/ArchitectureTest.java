package io.weft.cli.project;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] USAGE = {"io.weft.rm.usage..", "io.weft.rm.sizes.."};
  private static final String[] HOST = {
    "io.weft.nm.accounts..",
    "io.weft.nm.cgroups..",
    "io.weft.nm.files..",
    "io.weft.nm.gpus..",
    "io.weft.nm.images..",
    "io.weft.nm.system.."
  };
  private static final String[] MAPREDUCE_MASTER = {"io.weft.mr.master.."};
  private static final String[] MAPREDUCE_CLIENT = {"io.weft.mr.client..", "io.weft.mr.pages.."};

  @Test
  void modulesUseOneAnotherOnlyInTheDesignedDirection() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("common")
        .definedBy("io.weft.common..")
        .layer("sdk")
        .definedBy("io.weft.sdk..")
        .layer("rm-scheduler")
        .definedBy("io.weft.rm.scheduler..")
        .layer("rm-store")
        .definedBy("io.weft.rm.store..", "io.weft.rm.zookeeper..")
        .layer("rm-delegation")
        .definedBy("io.weft.rm.delegation..")
        .layer("rm-usage")
        .definedBy(USAGE)
        .layer("rm-server")
        .definedBy(
            resideInAPackage("io.weft.rm..")
                .and(resideOutsideOfPackages(USAGE))
                .and(
                    resideOutsideOfPackages(
                        "io.weft.rm.scheduler..",
                        "io.weft.rm.store..",
                        "io.weft.rm.zookeeper..",
                        "io.weft.rm.delegation..",
                        "io.weft.rm.web..")))
        .layer("rm-web")
        .definedBy("io.weft.rm.web..")
        .layer("nm-host")
        .definedBy(HOST)
        .layer("nm-agent")
        .definedBy(
            resideInAPackage("io.weft.nm..")
                .and(resideOutsideOfPackages(HOST))
                .and(resideOutsideOfPackages("io.weft.nm.web..")))
        .layer("nm-web")
        .definedBy("io.weft.nm.web..")
        .layer("mr-engine")
        .definedBy(
            resideInAPackage("io.weft.mr..")
                .and(resideOutsideOfPackages("io.weft.mr.history.."))
                .and(resideOutsideOfPackages(MAPREDUCE_MASTER))
                .and(resideOutsideOfPackages(MAPREDUCE_CLIENT)))
        .layer("job journal")
        .definedBy("io.weft.mr.history..")
        .layer("mr-appmaster")
        .definedBy(MAPREDUCE_MASTER)
        .layer("mr-client")
        .definedBy(MAPREDUCE_CLIENT)
        .layer("shell-appmaster")
        .definedBy("io.weft.shell..")
        .layer("yarn-bridge")
        .definedBy("io.weft.bridge..")
        .layer("client-cli")
        .definedBy("io.weft.cli..")
        .whereLayer("common")
        .mayNotAccessAnyLayer()
        .whereLayer("sdk")
        .mayOnlyAccessLayers("common")
        .whereLayer("rm-scheduler")
        .mayOnlyAccessLayers("common")
        .whereLayer("rm-store")
        .mayOnlyAccessLayers("common")
        .whereLayer("rm-delegation")
        .mayOnlyAccessLayers("common")
        .whereLayer("rm-usage")
        .mayOnlyAccessLayers("common", "rm-scheduler", "rm-store")
        .whereLayer("rm-server")
        .mayOnlyAccessLayers("common", "rm-scheduler", "rm-store", "rm-delegation", "rm-usage")
        .whereLayer("rm-web")
        .mayOnlyAccessLayers("common", "rm-scheduler", "rm-server")
        .whereLayer("nm-host")
        .mayOnlyAccessLayers("common")
        .whereLayer("nm-agent")
        .mayOnlyAccessLayers("common", "nm-host")
        .whereLayer("nm-web")
        .mayOnlyAccessLayers("common", "nm-host", "nm-agent")
        .whereLayer("mr-engine")
        .mayOnlyAccessLayers("common", "sdk")
        .whereLayer("job journal")
        .mayOnlyAccessLayers("common", "sdk", "mr-engine")
        .whereLayer("mr-appmaster")
        .mayOnlyAccessLayers("common", "sdk", "mr-engine", "job journal")
        .whereLayer("mr-client")
        .mayOnlyAccessLayers("common", "sdk", "mr-engine", "job journal")
        .whereLayer("shell-appmaster")
        .mayOnlyAccessLayers("common", "sdk")
        .whereLayer("yarn-bridge")
        .mayOnlyAccessLayers("common", "rm-scheduler", "rm-server", "nm-host", "nm-agent")
        .check(ProductClasses.ALL);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.weft.(**)").should().beFreeOfCycles().check(ProductClasses.ALL);
  }

  @Test
  void theBridgeReachesTheDaemonsOnlyThroughTheirServices() {
    noClasses()
        .that()
        .resideInAPackage("io.weft.bridge..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.weft.rm.core..",
            "io.weft.rm.apps..",
            "io.weft.rm.containers..",
            "io.weft.rm.store..",
            "io.weft.nm.core..")
        .check(ProductClasses.ALL);
  }

  @Test
  void theCommandsKnowNothingOfTheRestApiOrThePages() {
    noClasses()
        .that()
        .resideInAPackage("io.weft.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.weft.rm.web.rest..", "io.weft.rm.web.pages..")
        .check(ProductClasses.ALL);
  }

  @Test
  void theSchedulersStateIsWrittenOnlyByItsOwners() {
    fields()
        .that()
        .areDeclaredInClassesThat()
        .resideInAPackage("io.weft.rm.scheduler..")
        .and()
        .areNotFinal()
        .should()
        .bePrivate()
        .check(ProductClasses.ALL);
  }

  @Test
  void theDaemonsAndTheSdkKnowNoFramework() {
    noClasses()
        .that()
        .resideInAnyPackage("io.weft.common..", "io.weft.sdk..", "io.weft.rm..", "io.weft.nm..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.weft.proto.mr..",
            "io.weft.proto.shell..",
            "org.apache.hadoop.mapred..",
            "org.apache.hadoop.mapreduce..")
        .check(ProductClasses.ALL);
  }

  @Test
  void theSchedulerAndTheLifecyclesUseNoHadoopType() {
    noClasses()
        .that()
        .resideInAPackage("io.weft.rm.scheduler..")
        .or()
        .haveSimpleNameEndingWith("Lifecycle")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.hadoop..")
        .check(ProductClasses.ALL);
  }

  @Test
  void theEngineIsOurOwn() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "org\\.apache\\.hadoop\\.(mapred\\.(MapTask|ReduceTask|IFile|Merger|LocalJobRunner|YarnChild)(\\$.*)?"
                + "|(mapreduce\\.task\\.reduce|mapreduce\\.v2\\.app|yarn\\.server(?!\\.api\\.))\\..*)")
        .check(ProductClasses.ALL);
  }

  @Test
  void nothingSleeps() {
    noClasses().should().callMethod(Thread.class, "sleep", long.class).check(ProductClasses.ALL);
  }

  @Test
  void packagesAreNamedForTheDomain() {
    noClasses()
        .should()
        .resideInAnyPackage("..util..", "..impl..", "..manager..")
        .check(ProductClasses.ALL);
  }
}
