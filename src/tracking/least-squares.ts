import { CholeskyDecomposition, Matrix } from 'ml-matrix';

const MOST_ROUNDS = 100;
const DIFFERENCE_STEP = 1e-6;
/** It ends when a step gains less than this share of the cost. */
const LEAST_GAIN = 1e-7;

/** The parameters near `start` with the least sum of squared residuals, by Levenberg and Marquardt. */
export function minimise(residualsOf: (parameters: number[]) => number[], start: number[]): number[] {
  let parameters = start;
  let residuals = residualsOf(start);
  let damping = 1e-3;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const slopes = new Matrix(
      parameters.map((value, index) =>
        residualsOf(parameters.with(index, value + DIFFERENCE_STEP)).map(
          (moved, row) => (moved - (residuals[row] ?? 0)) / DIFFERENCE_STEP,
        ),
      ),
    );
    const curvature = slopes.mmul(slopes.transpose());
    const gradient = slopes.mmul(Matrix.columnVector(residuals));
    const cost = costOf(residuals);
    for (; ; damping *= 4) {
      if (damping > 1e9) return parameters;
      const damped = Matrix.diag(curvature.diag().map((value) => value * damping + 1e-9)).add(curvature);
      const factors = damped.isSymmetric() && new CholeskyDecomposition(damped);
      if (!factors || !factors.isPositiveDefinite()) continue;
      const step = factors.solve(gradient);
      const trial = parameters.map((value, index) => value - step.get(index, 0));
      const trialResiduals = residualsOf(trial);
      if (!(costOf(trialResiduals) < cost)) continue;
      [parameters, residuals] = [trial, trialResiduals];
      damping /= 10;
      break;
    }
    if (cost - costOf(residuals) < LEAST_GAIN * cost) break;
  }
  return parameters;
}

function costOf(residuals: readonly number[]): number {
  return residuals.reduce((sum, residual) => sum + residual * residual, 0);
}
