name: myshell-ai/OpenVoice
commit: 74a1d147b17a
field: speech
group: tuning
framework: torch
calls:
- torch_step
- mel
- +faster_whisper:WhisperModel
- +whisper_timestamped.transcribe
- +wavmark
- +inflect
own_modules:
- openvoice.api
- openvoice.se_extractor
python: '3.9'
by_hand: -e .
worked_on: 2023-12-13 2023-12-15 2023-12-16 2023-12-18 2023-12-23 2023-12-27 2024-01-01 2024-01-02 2024-01-03 2024-01-04
  2024-01-05 2024-01-07 2024-01-09 2024-01-14 2024-01-16 2024-02-14 2024-02-19 2024-02-29 2024-04-09 2024-04-17 2024-04-19
  2024-04-27 2025-01-07 2025-04-19
last_changed: '2025-04-19'
imports: cn2an eng_to_ipa faster_whisper gradio inflect jieba langid librosa.filters numpy pydub pypinyin soundfile torch.nn.utils
  torch.utils.data unidecode whisper_timestamped.transcribe
files:
  requirements.txt:
    changed: '2024-02-29'
    text: |
      librosa==0.9.1
      faster-whisper==0.9.0
      pydub==0.25.1
      wavmark==0.0.3
      numpy==1.22.0
      eng_to_ipa==0.0.2
      inflect==7.0.0
      unidecode==1.3.7
      whisper-timestamped==1.14.2
      openai
      python-dotenv
      pypinyin==0.50.0
      cn2an==0.5.22
      jieba==0.42.1
      gradio==3.48.0
      langid==1.1.6
  setup.py:
    changed: '2024-04-27'
    text: |
      from setuptools import setup

      setup(
          name='MyShell-OpenVoice',
          python_requires='>=3.9',
          install_requires=['librosa==0.9.1', 'faster-whisper==0.9.0', 'pydub==0.25.1', 'wavmark==0.0.3', 'numpy==1.22.0', 'eng_to_ipa==0.0.2', 'inflect==7.0.0', 'unidecode==1.3.7', 'whisper-timestamped==1.14.2', 'pypinyin==0.50.0', 'cn2an==0.5.22', 'jieba==0.42.1', 'gradio==3.48.0', 'langid==1.1.6'],
          packages=[],
      )
