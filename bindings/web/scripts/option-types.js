// Generates the TypeScript declarations of the options from the library's descriptors.

/**
 * @typedef {{ keys: string[], kind: string, valueName: string, choices: string[], help: string, defaultHelp?: string }} Descriptor
 */

const formatUnion = (/** @type {string[]} */ names) =>
  names.flatMap((name) => [`'${name}'`, ...(/^\d+$/.test(name) ? [name] : [])]).join(' | ');

/** @param {Descriptor} descriptor */
function formatType({ keys, kind, valueName, choices }) {
  if (kind === 'Switch') return 'boolean';
  if (kind === 'SwitchOrScalar') return 'boolean | number | string';
  if (valueName.includes('FILE')) return `${kind === 'Path' ? '' : 'number | '}Input | string`;
  if (keys[0] === 'output' || keys[0] === 'name') return 'string';
  const element = choices.length > 0 ? formatUnion(choices) : 'number | string';
  const hasComponents = kind === 'List' || valueName.includes(',');
  return hasComponents ? `${element} | readonly (${element})[]` : element;
}

/** @param {Descriptor[]} descriptors */
export function formatOptionTypes(descriptors) {
  const properties = descriptors.flatMap((descriptor) => {
    const comment = `${descriptor.help}${descriptor.defaultHelp ? ` Default: ${descriptor.defaultHelp}.` : ''}`;
    return descriptor.keys.map((key) => `  /** ${comment} */\n  ${key.replaceAll('-', '_')}?: ${formatType(descriptor)};\n`);
  });
  const mapNames = descriptors.find(({ keys }) => keys[0] === 'maps')?.choices.filter((name) => name !== 'all') ?? [];
  return `export type MapName = ${formatUnion(mapNames)};\n\nexport interface JobOptions<Input> {\n${properties.join('')}}\n`;
}
