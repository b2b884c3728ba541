/** How virtual robots move and sense: as in the Enki simulator, or as real ones were measured to. */
export const MODEL_NAMES = ['enki', 'realistic'] as const;

export type ModelName = (typeof MODEL_NAMES)[number];
