// Each kind of job: how it is asked, its form, and the spec that the form starts from.
import { CutpointForm } from "./cutpoint.js";
import { MarkerSizeForm } from "./marker-size.js";
import { SampleSizeForm } from "./sample-size.js";
import { ScoringForm } from "./scoring.js";
import { ValidationForm } from "./validation.js";

export const QUESTIONS = {
  sample_size: {
    name: "Sample size",
    title: "How many patients do I need?",
    lead: "Simulate your planned study from a pilot, to find the size at which a gene signature will validate.",
    run: "Run the plan",
    form: SampleSizeForm,
    start: { pilot_effects: {} },
  },
  validation: {
    name: "Signature validation",
    title: "Does my signature hold?",
    lead: "Build a signature, test it on patients that it has not seen, and learn whether its genes are stable.",
    run: "Test the signature",
    form: ValidationForm,
    start: {},
  },
  cutpoint: {
    name: "Marker test",
    title: "Is this marker prognostic?",
    lead: "Find the best cut of one gene or of all, with p-values and hazard ratios corrected for the search.",
    run: "Run the test",
    form: CutpointForm,
    start: {},
  },
  marker_size: {
    name: "Sample size for a marker",
    title: "How many patients for one marker?",
    lead: "Plan a study of a single marker whose best cut will be searched for. No data are needed.",
    run: "Run the plan",
    form: MarkerSizeForm,
    start: { baseline: {} },
  },
  scoring: {
    name: "Signature scoring",
    title: "Does it hold in another cohort?",
    lead: "Score new patients with a finished signature, and test it if their outcomes are known.",
    run: "Score the cohort",
    form: ScoringForm,
    start: {},
  },
};

export const jobName = (job) => job.name ?? QUESTIONS[job.kind].name;
