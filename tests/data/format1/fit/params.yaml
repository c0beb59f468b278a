format_version: 1
fitted_for: {fusion: product, clock: Crisp, readout: false}
motor:
  clock: {timer_ms: 250, labile_ms: 180, non_labile_ms: 40, timer_steps: 11, stage_shape: 9}
  timing:
    tempo: {constant: 0.0784, amplitude: -0.1325, small: -0.784, duration: 0.0903, onset: -0.1739, picture: -0.0882, interest: 0.0,
      share: 0.0, speed: -0.3346, scene_speed: 0.0538, astir: 0.5517, still: -0.1418}
    noise: 0.001
    skew: 0.4
    steadying: 0.25
    opening: 0.35
    spread: 0.01
    slowing: 1.3361
    cancelling: 0.1
  prior:
    amplitude: [-3.166, 0.0, -0.7985, -1.9502, -2.843, -2.9857, -3.32, -4.5927]
    spread: 0.01
    terms:
      long: {amplitude: -0.516, duration: 0.2098, first: -1.6801, onset: -0.6399, picture: -0.6746, scene_speed: -0.673,
        roaming: -1.7856, constant: 1.5751}
      extreme: {amplitude: 0.3005, picture: 1.1655}
      horizontal: {constant: 0.4978}
      cardinal: {constant: 0.1285}
      level: {constant: -0.6188}
      long_horizontal: {constant: 0.2518}
      down: {constant: 0.072}
      onward: {constant: -0.9782, amplitude: -0.8539, duration: 0.6781, speed: 1.3886}
      in_line: {constant: -0.6642, amplitude: 0.5176}
      ahead: {constant: 1.2942, duration: -0.3791}
      back: {constant: -2.0462}
      long_onward: {constant: -0.7796, amplitude: 0.8557}
      long_in_line: {constant: 0.6072}
  return_delay: {reversal_ms: 7.8111, return_ms: 0.28}
  kinematics: {base_ms: 23, ms_per_deg: 2.7, scatter_share: 0.04}
  pursuit:
    gain: 1
    slowest_deg_s: 0.7
    grip: {constant: 1, interest: 0.5, scene_speed: -0.7}
  start_spread: 0.1
policy:
  weights: {saliency: 2.6414, semantics: 0, interest: 0, history: 7.3438, centre: 1.2392}
  strengths:
    interest: {regions: 1, patches: 1.5}
    history: {facilitation: 0.0806, inhibition: 0.5763}
  modulation:
    saliency: {scene_speed: -1.7059}
    interest: {onset: 0.5, edited: 0.35, scene_speed: -0.3, appeal: -0.15}
    centre: {onset: 0.3486, edited: -0.1669, scene_speed: 0.0347, picture: 0.4572}
    history: {picture: 2.2182, duration: 0.6301}
  spread: {interest: 0.15, centre: 0.5243}
trained_on:
- 0253fb0c8f8abc1eae172e0e34031a1a5dd10a63518709836031422abc9a64e4
- 0cfd95af00222923df83972a61ad7fc8b67fb03f8bf59fb2de9f2f761a8952b4
- 13e382be2ad1b87345ca8e2cd7219525cacc513008b1c082f4e8a6e059ba1804
- 1cb6bafae2716e55147bb33ac8d39e5f5fcf89d72d6ba5d1258e66fb4b53b66e
- 23ed0b36e590474a35ad4741fec3369271ee3b16a65ccd32b8a46393e9a1345f
- 362ca12ace768eddca92ea540ac0da72768b2860a71e8085088527fcb71518c0
- 3a3f069d95ed4e5f56166c7fdc84bb10de6122286c65f95aec342118c4d56ceb
- 3ec6523318f5ec2d37e48e636b4bcad6c9f0e14f48814a6f645fa2d069582a4f
- 41875a0fb46facd26055c8ee524587f3b7da1e84af34ef7cc8aa79842803964c
- 41f83d42bc9a64837e8ee496f077d3d45d7a51854da1717a165f2668b015d9af
- 45dfbb427794f59946cd75ac265721044b28138c4379653816e5ac7f7b891f5b
- 4b8bb062088bdc6ba897000859b10f215422bde3045da7a33b379ba22ccb537f
- 52fff2d80e0758fcfd389a4acddb86893a2ae685961fe2ba8f1e92a8191c33f6
- 55c33adc059d09645cb12463996d530defcd4f5d3b3d27fbb2bac447b76aa91d
- 59bf4b246c35559607aeb132196a04f0c449318790bb364fd4d4ca1d5ae08ad4
- 70ad86fdfc700bb1255be78104682567963742896572df6bf00d874e758dc220
- 755abd0f986d53239f9dc8310b04fa2511005240c2a286170e300efc7b465909
- 79b41d68a0bfbd685bed4ba446d0a6fa13c9d71f57ed9c549469d98828abeed1
- 7c54e139da5ee743e487c7dd3f1f950b1d83a7a2a9936ed14c9371f381f4f3ef
- 8b196dd0e3ecf1bab7d26cb4b1edce3283b125eac2e72d7d81ff9a3070545f7b
- a241c8bc737438edc20d6e6990240d814530a00a6f55bd99c5cf4fce509e2028
- adfceb741d4bf73e6d1b42b1d28a9f3643f5c4ace7a776ad0ac61095fb84a983
- af7cbe1de526f3e1325655daece95b346ee3af79457f9424b7c1248ad61a5947
- cded3cdfb388bcc1b7f1eb247dd9742969b73f9e28ddfb60fe560e0329b7bc57
- e10caf308d61858c98bedf0794f0fe22aeeb7f382dd97209b84d9e66a9f115d2
- f91abd8d11bf2903d01f4673fa4346dac23ec829013c78799458dc6b00353555
- ffd4f9f61f56ccbeae855a9d3fef4cabf300b1d0730d3a6cbc07937e7b512a7f
