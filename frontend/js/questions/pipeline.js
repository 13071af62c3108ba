// How a signature is built and tested: the same in a plan and on the real study.
import { SelectField, TickField } from "../form/chosen.js";
import { Row, ScopeError } from "../form/field.js";
import { useScope } from "../form/scope.js";
import { NumberField } from "../form/typed.js";
import { html } from "../lib/preact.js";
import { Folded } from "../ui/page.js";

const METHODS = {
  top: [
    "The strongest few genes",
    "Each gene is tested alone, and the best go into one Cox model.",
  ],
  forward: [
    "Forward selection",
    "Genes that pass a screen enter one by one while they add something.",
  ],
  consensus: ["Consensus", "Genes that pass a screen in every one of several inner folds."],
  lasso: ["Lasso", "A penalty picks a few genes and shrinks their weights."],
  elastic_net: ["Elastic net", "As the lasso, but correlated genes tend to stay together."],
  ridge: ["Ridge", "Every gene stays, each with a small weight."],
};
const SCHEMES = {
  kfold: ["K-fold cross-validation", "Each fold is predicted from all the others."],
  loo: ["Leave one out", "Each patient is predicted from all the others. Slower."],
  holdout: ["One split (hold-out)", "One part builds the signature, and the rest tests it."],
};
const named = (table) => Object.entries(table).map(([value, [label]]) => [value, label]);

export function ModelFields() {
  const { value, update } = useScope();
  const { method = "top", top, cut, variance_filter } = value;
  const is = (...methods) => methods.includes(method);
  const penalised = is("lasso", "elastic_net", "ridge");
  // One method's settings mean nothing, or something else, to another.
  const setMethod = (next) => update(() => ({ method: next, cut, variance_filter }));
  return html`
    <${Row}>
      <${SelectField}
        name="method"
        label="How genes are chosen"
        options=${named(METHODS)}
        help=${METHODS[method]?.[1]}
        set=${setMethod}
      />
      ${
        is("top") &&
        html`
          <${NumberField}
            name="top"
            label="Genes to keep"
            help="A number, or auto to let the data decide."
          />
        `
      }
      ${
        is("forward", "consensus") &&
        html`<${NumberField} name="screen_alpha" label="p to pass the screen" />`
      }
      ${is("forward") && html`<${NumberField} name="entry_alpha" label="p to enter the model" />`}
      ${
        is("elastic_net") &&
        html`<${NumberField} name="l1_ratio" label="Share of lasso" unit="%" />`
      }
    <//>
    <${ScopeError} />
    <${Folded} title="Advanced model settings">
      <${Row}>
        <${NumberField}
          name="cut"
          label="Patients called low risk"
          unit="%"
          help="50 splits at the training median. Type continuous for no cut."
        />
        <${NumberField} name="variance_filter" label="Most variable genes kept" unit="%" />
        ${
          penalised
            ? html`<${NumberField} name="penalty" label="Penalty" placeholder="Tuned" />`
            : html`
                <${SelectField}
                  name="screen"
                  label="Test of each gene"
                  none="The usual for this method"
                  options=${[
                    ["score", "Score test"],
                    ["likelihood_ratio", "Likelihood ratio test"],
                  ]}
                />
              `
        }
        ${
          (is("forward", "consensus") || top === "auto") &&
          html`<${NumberField} name="max_features" label="Most genes" />`
        }
        ${
          (penalised || is("consensus") || top === "auto") &&
          html`<${NumberField} name="inner_folds" label="Inner folds" />`
        }
        ${is("consensus") && html`<${TickField} name="nested" label="Nested consensus" />`}
      <//>
    <//>
  `;
}

/** How the patients are split. */
export function SplitFields() {
  const { value, patch } = useScope();
  const { scheme = "kfold" } = value;
  const setScheme = (next) =>
    patch({ scheme: next, folds: undefined, train: undefined, repeats: undefined });
  return html`
    <${Row}>
      <${SelectField}
        name="scheme"
        label="How it is tested"
        options=${named(SCHEMES)}
        help=${SCHEMES[scheme][1]}
        set=${setScheme}
      />
      ${
        scheme === "kfold" &&
        html`
          <${NumberField}
            name="folds"
            label="Folds"
            help="The number of parts that patients are split into."
          />
        `
      }
      ${
        scheme === "holdout" &&
        html`
          <${NumberField}
            name="train"
            label="Patients who build it"
            unit="%"
            help="The rest test it."
          />
        `
      }
      ${scheme !== "loo" && html`<${NumberField} name="repeats" label="Repeats" />`}
    <//>
    <${ScopeError} />
  `;
}

export const TestLevel = () => html`
  <${NumberField}
    name="alpha"
    label="Significance level"
    help="The signature holds if p is at most this."
  />
  <${SelectField}
    name="sides"
    label="Sides of the test"
    options=${[
      [1, "One-sided"],
      [2, "Two-sided"],
    ]}
    help="One-sided asks that the predicted high-risk group does worse."
  />
`;

export const SchemeFields = () => html`
  <${SplitFields} />
  <${Folded} title="Advanced test settings">
    <${Row}>
      <${NumberField} name="permutations" label="Permutations" />
      <${TestLevel} />
    <//>
  <//>
`;
